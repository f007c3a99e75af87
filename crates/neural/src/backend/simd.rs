//! Lets the compiler vectorise a plain loop for the processor that runs it.

use rten_simd::{Isa, SimdOp};

/// Runs `body` compiled for the widest vectors that this processor has. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorized(body: impl FnOnce()) {
    struct Op<F>(F);

    impl<F: FnOnce()> SimdOp for Op<F> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) {
            (self.0)();
        }
    }

    Op(body).dispatch();
}

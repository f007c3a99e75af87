//! Build script of every crate that links libtorch: lets its binaries and tests find the library with no variable set.

fn main() {
    println!("cargo::rerun-if-env-changed=LIBTORCH");
    // A packaged binary has its libraries beside it; any other uses those that it was built against.
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib");
    if let Ok(libtorch) = std::env::var("LIBTORCH") {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{libtorch}/lib");
    }
}

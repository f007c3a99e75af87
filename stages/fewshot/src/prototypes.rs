//! The span classifier: weighted prototypes, and a last class for the spans that are none of the types.

use dateline_packs::Arrays;
use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

/// Multiplies the squared distances between embeddings, which have length one.
const SHARPNESS: f64 = 8.0;
/// The squared distance from every prototype beyond which a span is none of the types. Training moves it.
const FIRST_RADIUS: f64 = 1.0;
const RADIUS: &str = "classifier.radius";
const FAR: f64 = 1e3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prototypes {
    /// The paper's: each example weighs what its absence would change.
    Kl,
    Mean,
    /// No prototypes: the nearest example decides.
    Nearest,
}

/// The examples that spans are compared with.
pub struct Support {
    /// Their embeddings.
    pub spans: Tensor,
    /// A row for each span, with a one in the column of its type; none for a span that is none of the types.
    pub kinds: Tensor,
}

pub fn initialize(arrays: &mut Arrays) {
    arrays.fill(RADIUS, [1, 1], FIRST_RADIUS);
}

impl Support {
    pub fn new(spans: Tensor, kinds: &[Option<usize>], types: usize) -> Self {
        let cells = kinds.iter().flat_map(|&kind| (0..types).map(move |column| f32::from(kind == Some(column))));
        let kinds = Tensor::from_slice(&Vec::from_iter(cells)).view([-1, types as i64]).to(spans.device());
        Self { spans, kinds }
    }

    /// `kinds` with each one replaced by the example's weight.
    ///
    /// A type's examples are taken as a Gaussian of unit variance. The divergence between it and the same without one
    /// example is then half the squared shift of the mean. An only example, for which the paper has no weight, and
    /// equal examples, whose weights would all be zero, get the same small one.
    fn weights(&self, method: Prototypes) -> Tensor {
        if method != Prototypes::Kl {
            return self.kinds.shallow_clone();
        }
        let (spans, counts) = (self.spans.detach(), self.kinds.sum_dim_intlist(0, true, None).tr());
        let means = self.kinds.tr().matmul(&spans) / counts.clamp_min(1.0);
        let shifts = (spans - self.kinds.matmul(&means)) / (self.kinds.matmul(&counts) - 1.0).clamp_min(1.0);
        &self.kinds * (shifts.square().sum_dim_intlist(1, true, None) / 2.0 + 1e-9)
    }

    /// Equation 9: a row for each type.
    pub fn prototypes(&self, method: Prototypes) -> Tensor {
        let weights = self.weights(method).tr();
        weights.matmul(&self.spans) / weights.sum_dim_intlist(1, true, None).clamp_min(1e-20)
    }

    /// The least that classifies as this does: each type's prototype as its only example, and the negatives.
    pub fn reduced(&self, method: Prototypes) -> Self {
        if method == Prototypes::Nearest {
            return Self { spans: self.spans.shallow_clone(), kinds: self.kinds.shallow_clone() };
        }
        let negatives = self.kinds.sum_dim_intlist(1, false, None).eq(0.0).nonzero().view(-1);
        let types = self.kinds.size()[1] as usize;
        let kinds = Vec::from_iter((0..types).map(Some).chain(vec![None; negatives.numel()]));
        Self::new(Tensor::cat(&[self.prototypes(method), self.spans.index_select(0, &negatives)], 0), &kinds, types)
    }

    /// For each query, a logit for each type and a last one for none of them.
    pub fn logits(&self, arrays: &Arrays, queries: &Tensor, method: Prototypes) -> Tensor {
        let to_types = match method {
            Prototypes::Nearest => self.nearest(&distances(queries, &self.spans)),
            _ => distances(queries, &self.prototypes(method)),
        };
        self.with_none(arrays, &to_types, &distances(queries, &self.spans))
    }

    /// Equation 10 over an episode in which each span in turn is the query, and the others are its support.
    ///
    /// A type's only example has no other, and stays its own prototype.
    pub fn episode_loss(&self, arrays: &Arrays, method: Prototypes) -> Tensor {
        let alone = self.kinds.matmul(&self.kinds.sum_dim_intlist(0, true, None).tr()).eq(1.0).to_kind(Kind::Float);
        let left_out = (-alone + 1.0).view(-1).diag(0);
        let to_spans = distances(&self.spans, &self.spans) + &left_out * FAR;
        let to_types = if method == Prototypes::Nearest {
            self.nearest(&to_spans)
        } else {
            // For each query, the weights of the spans in each prototype.
            let weights = self.weights(method).tr().unsqueeze(0) * (-left_out + 1.0).unsqueeze(1);
            let prototypes = weights.matmul(&self.spans) / weights.sum_dim_intlist(2, true, None).clamp_min(1e-20);
            (self.spans.unsqueeze(1) - prototypes).square().sum_dim_intlist(2, false, None)
        };
        let targets = Tensor::cat(&[&self.kinds, &(-self.kinds.sum_dim_intlist(1, true, None) + 1.0)], 1);
        -(self.with_none(arrays, &to_types, &to_spans).log_softmax(1, None) * targets).sum(None) / self.spans.size()[0]
    }

    fn nearest(&self, to_spans: &Tensor) -> Tensor {
        (to_spans.unsqueeze(2) + (-&self.kinds + 1.0) * FAR).amin(1, false)
    }

    /// A span is none of the types if it is nearer to a span known to be none, or beyond the radius of every type.
    fn with_none(&self, arrays: &Arrays, to_types: &Tensor, to_spans: &Tensor) -> Tensor {
        let to_types = to_types + self.kinds.sum_dim_intlist(0, true, None).eq(0.0) * FAR;
        let to_negatives = to_spans + self.kinds.sum_dim_intlist(1, true, None).tr() * FAR;
        Tensor::cat(&[to_types, to_negatives.amin(1, true).minimum(&arrays[RADIUS])], 1) * -SHARPNESS
    }
}

/// Squared, from each row of `from` to each row of `to`.
fn distances(from: &Tensor, to: &Tensor) -> Tensor {
    let lengths = |rows: &Tensor| rows.square().sum_dim_intlist(1, true, None);
    lengths(from) + lengths(to).tr() - 2.0 * from.matmul(&to.tr())
}

#[cfg(test)]
mod tests {
    use dateline_neural::backend::Torch;
    use tch::Device;

    use super::*;

    fn points(values: &[[f32; 2]]) -> Tensor {
        Tensor::from_slice(values.as_flattened()).view([-1, 2])
    }

    fn arrays() -> Arrays {
        let mut arrays = Arrays::new(Device::Cpu);
        initialize(&mut arrays);
        arrays
    }

    #[test]
    fn an_example_weighs_by_how_far_its_absence_moves_its_type() {
        // Without each of the first three in turn, their mean of 1 becomes 1.5, 1.5 and 0.
        let spans = points(&[[0.0, 0.0], [0.0, 0.0], [3.0, 0.0], [0.0, 5.0], [7.0, 7.0], [7.0, 7.0], [9.0, 9.0]]);
        let support = Support::new(spans, &[Some(0), Some(0), Some(0), Some(1), Some(2), Some(2), None], 3);

        let [weighted, plain] = [Prototypes::Kl, Prototypes::Mean].map(|method| support.prototypes(method));

        assert!(weighted.allclose(&points(&[[2.0, 0.0], [0.0, 5.0], [7.0, 7.0]]), 1e-5, 1e-5, false), "{weighted}");
        assert_eq!(Torch::floats(&plain), [1.0, 0.0, 0.0, 5.0, 7.0, 7.0]);
    }

    #[test]
    fn a_span_far_from_every_type_or_near_a_negative_is_none_of_them() {
        let support = Support::new(points(&[[1.0, 0.0], [0.0, 1.0], [0.8, -0.6]]), &[Some(0), Some(1), None], 2);
        let queries = points(&[[0.96, 0.28], [0.28, 0.96], [-0.8, -0.6], [0.85, -0.5]]);

        for method in [Prototypes::Kl, Prototypes::Mean, Prototypes::Nearest] {
            let classes = support.reduced(method).logits(&arrays(), &queries, method).argmax(1, false);

            assert_eq!(Torch::floats(&classes), [0.0, 1.0, 2.0, 2.0]);
        }
    }

    #[test]
    fn a_query_is_left_out_of_its_own_prototype() {
        // Each lies at a squared distance of 2 from the other, and the radius is 1.
        let support = Support::new(points(&[[1.0, 0.0], [0.0, 1.0]]), &[Some(0), Some(0)], 2);

        for method in [Prototypes::Kl, Prototypes::Mean, Prototypes::Nearest] {
            let loss = support.episode_loss(&arrays(), method).double_value(&[]);

            assert!((loss - (1.0 + SHARPNESS.exp()).ln()).abs() < 1e-3, "{loss}");
        }
    }
}

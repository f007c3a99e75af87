//! The span extractor: a biaffine boundary matrix, refined by convolutions at three scales.
//!
//! Only the band of the matrix above its diagonal can hold a span, so that is all that is kept: row `start` and column
//! `length - 1`. The convolutions still read the neighbours that a cell has in the square matrix.

use dateline_packs::Arrays;
use rand::Rng;
use tch::{Kind, Tensor};

/// The sizes of the kernels, and their weights.
const SCALES: [(i64, f64); 3] = [(3, 0.6), (5, 0.3), (7, 0.1)];
const REACH: i64 = 3;
const CHANNELS: i64 = 8;
/// A cell below this is no span whatever its neighbours, and is not refined. That is nearly every cell.
const HOPELESS: f64 = -8.0;
/// The score of a cell that is no span because it runs past the end of its text.
pub const IMPOSSIBLE: f64 = -1e4;

#[derive(Clone, Copy)]
pub struct Extractor {
    /// The width of a word's start and end features.
    pub hidden: i64,
    /// The most words in a span.
    pub longest: i64,
    pub convolution: bool,
}

impl Extractor {
    pub fn initialize(self, arrays: &mut Arrays, rng: &mut impl Rng) {
        arrays.draw_linear("extractor.pair", self.hidden, self.hidden, 0.1, rng);
        arrays.draw_linear("extractor.start", self.hidden, 1, 0.1, rng);
        arrays.fill("extractor.lengths", [1, self.longest], -3.0);
        if self.convolution {
            for (size, _) in SCALES {
                arrays.draw_linear(&format!("convolution.{size}"), size * size, CHANNELS, 1.0, rng);
                arrays.fill(&format!("convolution.{size}.gain"), [1, CHANNELS], 1.0);
                arrays.fill(&format!("convolution.{size}.shift"), [1, CHANNELS], 0.0);
            }
            arrays.draw_linear("convolution.merge", CHANNELS, 1, 0.1, rng);
        }
    }

    /// The log-odds of each span of texts that are laid end to end and have these lengths.
    pub fn scores(self, arrays: &Arrays, starts: &Tensor, ends: &Tensor, lengths: &[usize]) -> Tensor {
        let (starts, ends) = (starts.gelu("none"), ends.gelu("none"));
        let left = arrays.indices(lengths.iter().flat_map(|&length| (1..=length).rev())).unsqueeze(1);
        let outside = Tensor::arange(self.longest, (Kind::Int64, arrays.device())).ge_tensor(&left);

        // The bias of `pair` multiplies the end alone, which makes it the end's half of the linear term.
        let queries = arrays.linear("extractor.pair", &starts).unsqueeze(1);
        let following = ends.constant_pad_nd([0, 0, 0, self.longest - 1]).unfold(0, self.longest, 1).transpose(1, 2);
        let pairs = (queries * following).sum_dim_intlist(2, false, None);
        let band = pairs + arrays.linear("extractor.start", &starts) + &arrays["extractor.lengths"];
        let band = band.masked_fill(&outside, IMPOSSIBLE);
        if self.convolution { self.refine(arrays, &band, &outside) } else { band }
    }

    /// Adds the residual of equations 4 and 5.
    fn refine(self, arrays: &Arrays, band: &Tensor, outside: &Tensor) -> Tensor {
        let cells = band.view(-1).gt(HOPELESS).nonzero();
        let padded = band.masked_fill(outside, 0.0).constant_pad_nd([2 * REACH, 2 * REACH, REACH, REACH]);
        let stride = self.longest + 4 * REACH;
        let centres =
            (cells.floor_divide_scalar(self.longest) + REACH) * stride + cells.remainder(self.longest) + 2 * REACH;
        let scale = |(size, weight): (i64, f64)| {
            let reach = || -(size / 2)..=size / 2;
            let offsets =
                Vec::from_iter(reach().flat_map(|start| reach().map(move |end| start * stride + end - start)));
            let neighbours = padded.take(&(&centres + Tensor::from_slice(&offsets).to(arrays.device())));
            let name = format!("convolution.{size}");
            let [gain, shift] = ["gain", "shift"].map(|part| arrays[&format!("{name}.{part}")].view(-1));
            arrays.linear(&name, &neighbours).layer_norm([CHANNELS], Some(gain), Some(shift), 1e-5, false).gelu("none")
                * weight
        };
        let residual = arrays.linear("convolution.merge", &SCALES.map(scale).into_iter().sum());
        band.view(-1).index_add(0, &cells.view(-1), &residual.view(-1)).view_as(band)
    }
}

/// Equation 6 for each text, averaged: log(1 + Σ exp(∓score)) over the cells with start ≤ end.
pub fn span_loss(band: &Tensor, gold: &Tensor, lengths: &[usize]) -> Tensor {
    let signed = band * (gold * -2.0 + 1.0);
    let texts = signed.split_with_sizes(Vec::from_iter(lengths.iter().map(|&length| length as i64)), 0);
    texts.iter().map(|text| text.logsumexp([0, 1], false).softplus()).sum::<Tensor>() / lengths.len() as f64
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::StdRng};
    use tch::Device;

    use super::*;

    /// The paper's equations 2, 4 and 5 on the whole square matrix, with libtorch's own convolution.
    fn square(arrays: &Arrays, starts: &Tensor, ends: &Tensor) -> Tensor {
        let (starts, ends, words) = (starts.gelu("none"), ends.gelu("none"), starts.size()[0]);
        let matrix = arrays.linear("extractor.pair", &starts).matmul(&ends.tr())
            + arrays.linear("extractor.start", &starts)
            - 3.0;
        let image = matrix.triu(0).view([1, 1, words, words]);
        let scale = |(size, weight): (i64, f64)| {
            let kernel = arrays[&format!("convolution.{size}.weight")].view([CHANNELS, 1, size, size]);
            let channels = image.conv2d(&kernel, None::<Tensor>, 1, size / 2, 1, 1).get(0).permute([1, 2, 0]);
            channels.layer_norm([CHANNELS], None::<Tensor>, None, 1e-5, false).gelu("none") * weight
        };
        matrix + arrays.linear("convolution.merge", &SCALES.map(scale).into_iter().sum()).squeeze_dim(2)
    }

    #[test]
    fn the_band_holds_what_the_square_matrix_would() {
        let extractor = Extractor { hidden: 6, longest: 9, convolution: true };
        let (mut arrays, rng) = (Arrays::new(Device::Cpu), &mut StdRng::seed_from_u64(1));
        arrays.draw_linear("extractor.pair", 6, 6, 1.0, rng);
        arrays.draw_linear("convolution.merge", CHANNELS, 1, 2.0, rng);
        extractor.initialize(&mut arrays, rng);
        ["starts", "ends"].iter().for_each(|name| arrays.draw(name, [9, 6], 2.0, rng));

        let band = extractor.scores(&arrays, &arrays["starts"], &arrays["ends"], &[9]);

        let square = square(&arrays, &arrays["starts"], &arrays["ends"]);
        for (start, end) in (0..9).flat_map(|start| (start..start + 9).map(move |end| (start, end))) {
            let expected = if end < 9 { square.double_value(&[start, end]) } else { IMPOSSIBLE };
            assert!((band.double_value(&[start, end - start]) - expected).abs() < 1e-4, "{start} to {end}");
        }
    }

    #[test]
    fn the_loss_counts_marked_cells_against_the_others_and_ignores_impossible_ones() {
        let band = Tensor::from_slice(&[2.0f32, -1.0, 0.5, IMPOSSIBLE as f32]).view([2, 2]);
        let gold = Tensor::from_slice(&[1.0f32, 0.0, 0.0, 0.0]).view([2, 2]);

        let loss = span_loss(&band, &gold, &[2]).double_value(&[]);

        assert!((loss - (1.0 + (-2f64).exp() + (-1f64).exp() + 0.5f64.exp()).ln()).abs() < 1e-6);
    }
}

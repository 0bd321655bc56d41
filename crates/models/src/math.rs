//! The arithmetic of a transformer, on rten's kernels. A matrix is its rows, one after another.

use kit::{Kind, Result};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Quantize, Softmax, Sum, SumSquareSub};

/// Numbers rounded to 8 bits, and the factor that brings them back.
pub fn quantise(values: &[f32]) -> (f32, Vec<i8>) {
    let scale = values.iter().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs() / 127.0));
    (scale, values.iter().map(|x| (x / scale).round() as i8).collect())
}

/// The dot product: for two vectors of length 1, how alike they are.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The same for two vectors as [`quantise`] gives them.
pub fn dot_rounded((a_scale, a): (f32, &[i8]), (b_scale, b): (f32, &[i8])) -> f32 {
    a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum::<i32>() as f32 * a_scale * b_scale
}

pub fn add(sum: &mut [f32], other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}

/// Adds a multiple of one vector to another.
pub fn add_times(sum: &mut [f32], other: &[f32], factor: f32) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other * factor);
}

pub fn sum_of_rows(rows: &[f32], width: usize) -> Vec<f32> {
    let mut sum = vec![0.0; width];
    rows.chunks(width).for_each(|row| add(&mut sum, row));
    sum
}

/// A vector of zeros stays as it is.
pub fn to_unit_length(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|x| *x /= length);
}

/// Layer normalisation of each row.
pub fn normalise(rows: &mut [f32], scale: &[f32], bias: &[f32]) {
    let width = scale.len() as f32;
    for row in rows.chunks_mut(scale.len()) {
        let mean = Sum::new(row).dispatch() / width;
        let variance = SumSquareSub::new(row, mean).dispatch() / width;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + 1e-12).sqrt().recip(),
            element_scale: Some(scale),
            element_bias: Some(bias),
            ..NormalizeOptions::default()
        };
        Normalize::new_mut(row, options).dispatch();
    }
}

/// A fully connected layer. It has a row of weights, a scale and a bias for each output.
#[derive(Default)]
pub struct Dense {
    pub weights: Vec<i8>,
    pub scales: Vec<f32>,
    pub biases: Vec<f32>,
    /// The weights as the kernels want them, in place of `weights`. Without it, each use packs them anew.
    pub packed: Option<PackedBMatrix<i8>>,
}

/// The kernels for this processor, and room to work that is used again and again.
#[derive(Default)]
pub struct Kernels {
    floats: GemmExecutor<f32>,
    integers: GemmExecutor<u8, i8, i32>,
    rounded: Vec<u8>,
    sums: Vec<i32>,
}

impl Kernels {
    /// Packs a layer's weights for many uses.
    pub fn pack(&self, mut layer: Dense) -> Result<Dense> {
        let (weights, outputs) = (std::mem::take(&mut layer.weights), layer.biases.len());
        let width = weights.len() / outputs;
        Ok(Dense { packed: Some(self.integers.prepack_b(view(&weights, [width, outputs], [1, width])?)), ..layer })
    }

    /// Applies a layer to each row of `input`. Rows are rounded one by one, so that none affects another.
    pub fn dense(&mut self, layer: &Dense, input: &[f32], output: &mut Vec<f32>) -> Result<()> {
        let outputs = layer.biases.len();
        let width = layer.packed.as_ref().map_or(layer.weights.len() / outputs, PackedBMatrix::rows);
        let rows = input.len() / width;
        // Without VNNI, x86 adds pairs of products in 16 bits, which only 7-bit inputs cannot overflow.
        let top = if self.integers.may_saturate() { 126.0 } else { 255.0 };
        let (mut scales, mut zeros) = (Vec::new(), Vec::new());
        self.rounded.clear();
        let mut row_room = Vec::<u8>::with_capacity(width);
        for row in input.chunks(width) {
            let (low, high) = MinMax::new(row).dispatch();
            let scale = ((high.max(0.0) - low.min(0.0)) / top).max(f32::MIN_POSITIVE);
            let zero = (-low / scale).round() as u8;
            let room = &mut row_room.spare_capacity_mut()[..width];
            self.rounded.extend_from_slice(Quantize::new(row, room, scale.recip(), zero).dispatch());
            scales.push(scale);
            zeros.push(zero);
        }
        self.sums.resize(rows * outputs, 0);
        let a = GemmInputA::Unpacked(view(&self.rounded, [rows, width], [width, 1])?);
        let b = match &layer.packed {
            Some(packed) => GemmInputB::Packed(packed),
            None => GemmInputB::Unpacked(view(&layer.weights, [width, outputs], [1, width])?),
        };
        let options = GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        self.integers.gemm(&mut self.sums, a, b, options).map_err(misshapen)?;
        output.clear();
        for (sums, row_scale) in self.sums.chunks(outputs).zip(scales) {
            let columns = sums.iter().zip(&layer.scales).zip(&layer.biases);
            output.extend(columns.map(|((sum, scale), bias)| *sum as f32 * row_scale * scale + bias));
        }
        Ok(())
    }

    /// Self-attention within one text, whose rows are `width` long and hold `heads` heads side by side.
    pub fn attend(&self, [queries, keys, values]: [&[f32]; 3], width: usize, heads: usize) -> Result<Vec<f32>> {
        let (asking, tokens, size) = (queries.len() / width, keys.len() / width, width / heads);
        let (mut shares, mut mixed) = (vec![0.0; asking * tokens], vec![0.0; asking * size]);
        let mut output = vec![0.0; queries.len()];
        for at in (0..width).step_by(size) {
            let queries = view(&queries[at..], [asking, size], [width, 1])?;
            let keys = view(&keys[at..], [size, tokens], [1, width])?;
            self.multiply(queries, keys, (size as f32).sqrt().recip(), &mut shares)?;
            for row in shares.chunks_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let values = view(&values[at..], [tokens, size], [width, 1])?;
            self.multiply(view(&shares, [asking, tokens], [tokens, 1])?, values, 1.0, &mut mixed)?;
            for (row, head) in output.chunks_mut(width).zip(mixed.chunks(size)) {
                row[at..at + size].copy_from_slice(head);
            }
        }
        Ok(output)
    }

    /// For each row of `a`, its dot product with each row of `b`.
    pub fn dot_rows(&self, a: &[f32], b: &[f32], width: usize) -> Result<Vec<f32>> {
        let (rows, columns) = (a.len() / width, b.len() / width);
        let mut products = vec![0.0; rows * columns];
        self.multiply(view(a, [rows, width], [width, 1])?, view(b, [width, columns], [1, width])?, 1.0, &mut products)?;
        Ok(products)
    }

    fn multiply(&self, a: Matrix, b: Matrix, alpha: f32, product: &mut [f32]) -> Result<()> {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        self.floats.gemm(product, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options).map_err(misshapen)
    }
}

fn view<T>(data: &[T], shape: [usize; 2], strides: [usize; 2]) -> Result<Matrix<'_, T>> {
    Matrix::from_slice_with_strides(shape, data, strides).map_err(misshapen)
}

fn misshapen(cause: impl std::fmt::Display) -> kit::Error {
    Kind::Failed.error(format!("the model's weights have the wrong shape: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rounded_layer_stays_close_to_the_exact_one() {
        let wave = |n: usize, step: f32| (0..n).map(|i| (i as f32 * step).sin()).collect::<Vec<_>>();
        let exact = wave(5 * 64, 0.7);
        let (scales, rounded): (Vec<_>, Vec<_>) = exact.chunks(64).map(quantise).unzip();
        let layer = || Dense { weights: rounded.concat(), scales: scales.clone(), biases: vec![1.0; 5], packed: None };
        // Enough rows for several of the kernel's blocks, each row with a zero point of its own.
        for rows in [1, 300] {
            let (mut input, mut output) = (wave(rows * 64, 0.69), Vec::new());
            input.iter_mut().enumerate().for_each(|(i, x)| *x += (i / 64 % 7) as f32 / 7.0);
            Kernels::default().dense(&layer(), &input, &mut output).unwrap();
            let (packed, mut from_packed) = (Kernels::default().pack(layer()).unwrap(), Vec::new());
            Kernels::default().dense(&packed, &input, &mut from_packed).unwrap();
            assert_eq!(from_packed, output);
            assert_eq!(output.len(), rows * 5);
            let expected = input.chunks(64).flat_map(|row| exact.chunks(64).map(|weights| dot(row, weights) + 1.0));
            assert!(output.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 0.3), "{output:?}");
        }
    }
}

//! Checked tensors of floats from a safetensors file.

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

/// A failure is its cause in words.
pub(super) type Result<T> = std::result::Result<T, String>;

/// The tensors whose names start with one prefix.
pub(super) struct Tensors<'a> {
    file: &'a SafeTensors<'a>,
    prefix: String,
}

impl<'a> Tensors<'a> {
    pub fn all(file: &'a SafeTensors<'a>) -> Self {
        Self { file, prefix: String::new() }
    }

    pub fn under(&self, name: &str) -> Self {
        Self { file: self.file, prefix: format!("{}{name}.", self.prefix) }
    }

    /// The entries in row-major order. They must be finite, and the tensor of this shape.
    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let name = format!("{}{name}", self.prefix);
        let tensor = self.file.tensor(&name).map_err(|cause| cause.to_string())?;
        if tensor.shape() != shape {
            return Err(format!("{name} has the shape {:?}, and not {shape:?}", tensor.shape()));
        }
        let numbers = match tensor.dtype() {
            Dtype::F32 => decode(tensor.data(), f32::from_le_bytes),
            Dtype::F16 => decode(tensor.data(), |bytes| f16::from_le_bytes(bytes).to_f32()),
            Dtype::BF16 => decode(tensor.data(), |bytes| bf16::from_le_bytes(bytes).to_f32()),
            other => return Err(format!("{name} holds {other}, and not F32, F16 or BF16")),
        };
        if numbers.iter().fold(false, |is_bad, number| is_bad | !number.is_finite()) {
            return Err(format!("a weight of {name} is not a finite number"));
        }
        Ok(numbers)
    }
}

fn decode<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(number).collect()
}

#[cfg(test)]
mod tests {
    use safetensors::{serialize, tensor::TensorView};

    use super::*;

    #[test]
    fn each_width_of_float_is_read() {
        // 1.5 and -2.
        let cases: [(_, &[u8]); 4] = [
            (Dtype::F32, &[0, 0, 0xc0, 0x3f, 0, 0, 0, 0xc0]),
            (Dtype::F16, &[0, 0x3e, 0, 0xc0]),
            (Dtype::BF16, &[0xc0, 0x3f, 0, 0xc0]),
            (Dtype::U8, &[1, 2]),
        ];
        for (dtype, data) in cases {
            let tensor = TensorView::new(dtype, vec![2], data).unwrap();
            let bytes = serialize([("norm.bias", tensor)], None).unwrap();
            let file = SafeTensors::deserialize(&bytes).unwrap();
            let found = Tensors::all(&file).under("norm").read("bias", &[2]);
            assert_eq!(found.ok(), (dtype != Dtype::U8).then(|| vec![1.5, -2.0]));
        }
    }
}

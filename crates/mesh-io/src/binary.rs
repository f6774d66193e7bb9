//! Numbers of the binary formats.

use shapeprint_mesh::Point;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Endian {
    Little,
    Big,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Scalar {
    #[inline(always)]
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    /// The number at the start of `bytes`, which must be long enough. Every index fits exactly.
    #[inline(always)]
    pub fn decode(self, bytes: &[u8], endian: Endian) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes(endian.to_little(bytes)).into(),
            Self::U16 => u16::from_le_bytes(endian.to_little(bytes)).into(),
            Self::I32 => i32::from_le_bytes(endian.to_little(bytes)).into(),
            Self::U32 => u32::from_le_bytes(endian.to_little(bytes)).into(),
            Self::I64 => i64::from_le_bytes(endian.to_little(bytes)) as f64,
            Self::F32 => f32::from_le_bytes(endian.to_little(bytes)).into(),
            Self::F64 => f64::from_le_bytes(endian.to_little(bytes)),
        }
    }
}

impl Endian {
    #[inline(always)]
    pub fn to_little<const N: usize>(self, bytes: &[u8]) -> [u8; N] {
        let mut ordered = [0; N];
        ordered.copy_from_slice(&bytes[..N]);
        if self == Self::Big {
            ordered.reverse();
        }
        ordered
    }
}

/// A position in a binary file.
#[derive(Clone, Copy)]
pub(crate) struct Stream<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    pub endian: Endian,
}

impl<'a> Stream<'a> {
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }
}

/// The three little-endian `f32` at the start of `bytes`, which must be long enough.
#[inline(always)]
pub(crate) fn single_precision_point(bytes: &[u8]) -> Point {
    let bytes = &bytes[..12];
    let (kind, endian) = (Scalar::F32, Endian::Little);
    Point::new(
        kind.decode(bytes, endian),
        kind.decode(&bytes[4..], endian),
        kind.decode(&bytes[8..], endian),
    )
}

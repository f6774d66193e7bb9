//! Whole arrays of binary numbers, with a tight loop for each usual type.

use std::mem::MaybeUninit;

use shapeprint_mesh::{Point, with_simd};

use crate::{
    binary::{Endian, Scalar},
    error::Parsed,
    memory,
    values::to_whole,
};

pub(crate) fn points(bytes: &[u8], kind: Scalar, endian: Endian) -> Parsed<Vec<Point>> {
    let rows = match (kind, endian) {
        (Scalar::F32, Endian::Big) => rows(bytes, |it| f32::from_be_bytes(it).into())?,
        (Scalar::F32, Endian::Little) => rows(bytes, |it| f32::from_le_bytes(it).into())?,
        (Scalar::F64, Endian::Big) => rows(bytes, f64::from_be_bytes)?,
        _ => {
            let point =
                |row: &[u8]| [0, 1, 2].map(|at| kind.decode(&row[at * kind.size()..], endian));
            bytes.chunks_exact(3 * kind.size()).map(point).collect::<Vec<_>>()
        }
    };
    Ok(rows.into_iter().map(Point::from).collect())
}

/// Rows of `N`. A negative index, or one past 32 bits, comes out larger than any mesh allows.
pub(crate) fn indices<const N: usize>(
    bytes: &[u8],
    kind: Scalar,
    endian: Endian,
) -> Parsed<Vec<[u32; N]>> {
    match (kind, endian) {
        (Scalar::I32 | Scalar::U32, Endian::Big) => rows(bytes, u32::from_be_bytes),
        (Scalar::I32 | Scalar::U32, Endian::Little) => rows(bytes, u32::from_le_bytes),
        (Scalar::I64, Endian::Big) => {
            rows(bytes, |it| u64::from_be_bytes(it).min(u32::MAX.into()) as u32)
        }
        _ => {
            let numbers =
                bytes.chunks_exact(kind.size()).map(|it| to_whole(kind.decode(it, endian)));
            Ok(numbers.collect::<Parsed<Vec<_>>>()?.as_chunks().0.to_vec())
        }
    }
}

fn rows<const SIZE: usize, const N: usize, T>(
    bytes: &[u8],
    decode: impl Fn([u8; SIZE]) -> T,
) -> Parsed<Vec<[T; N]>> {
    let mut rows = memory::reserve(bytes.len() / SIZE / N)?;
    append_rows(&mut rows, bytes, decode);
    Ok(rows)
}

/// Adds the whole rows in `bytes`, for which `rows` must have room.
pub(crate) fn append_rows<const SIZE: usize, const N: usize, T>(
    rows: &mut Vec<[T; N]>,
    bytes: &[u8],
    decode: impl Fn([u8; SIZE]) -> T,
) {
    let (numbers, _) = bytes.as_chunks::<SIZE>();
    let count = numbers.len() / N;
    // Filling the rows with zeros first would take as long as decoding them.
    let room = rows.spare_capacity_mut()[..count].as_mut_ptr().cast::<MaybeUninit<T>>();
    // SAFETY: room for `count` arrays of `N` items is room for `count * N` items.
    let room = unsafe { std::slice::from_raw_parts_mut(room, count * N) };
    with_simd(
        #[inline(always)]
        || {
            for (item, &number) in room.iter_mut().zip(numbers) {
                item.write(decode(number));
            }
        },
    );
    // SAFETY: there are at least `count * N` numbers, so every item was written.
    unsafe { rows.set_len(rows.len() + count) };
}

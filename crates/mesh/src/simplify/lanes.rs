//! Records stored field by field, so that a plain loop over the lanes vectorises.

/// Edges or triangles handled at once.
pub(super) const LANES: usize = 16;

#[inline(always)]
pub(super) fn in_lane<T: Copy + Default, const N: usize, const WIDTH: usize>(
    rows: &[[T; WIDTH]; N],
    lane: usize,
) -> [T; N] {
    let mut values = [T::default(); N];
    values.iter_mut().zip(rows).for_each(|(value, row)| *value = row[lane]);
    values
}

#[inline(always)]
pub(super) fn set_lane<T, const N: usize, const WIDTH: usize>(
    rows: &mut [[T; WIDTH]; N],
    lane: usize,
    values: [T; N],
) {
    rows.iter_mut().zip(values).for_each(|(row, value)| row[lane] = value);
}

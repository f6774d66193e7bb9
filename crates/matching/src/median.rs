//! The middle of some values.

/// Of an even number, the upper one; zero of none.
pub fn median<T: Copy + Default + Into<f64>>(values: impl IntoIterator<Item = T>) -> T {
    let mut values: Vec<T> = values.into_iter().collect();
    if values.is_empty() {
        return T::default();
    }
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, |&a, &b| a.into().total_cmp(&b.into())).1
}

/// Of an even number, the lower one.
pub fn lower_median(values: impl IntoIterator<Item = f32>) -> f32 {
    -median(values.into_iter().map(|value| -value))
}

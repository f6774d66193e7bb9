/// A number for a message: `3`, `0.25` or `1e300`, never hundreds of digits.
pub fn brief(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").trim_end_matches(".0").into()
}

//! Bit strings as signatures: whole numbers of 16 bits each, the lowest bits first.

const PER_WORD: usize = 4;

pub(crate) fn to_signature(words: impl IntoIterator<Item = u64>) -> Vec<f32> {
    let parts = |word: u64| (0..PER_WORD).map(move |part| f32::from((word >> (16 * part)) as u16));
    words.into_iter().flat_map(parts).collect()
}

pub(crate) fn to_words(signature: &[f32]) -> impl Iterator<Item = u64> {
    let word =
        |parts: &[f32]| parts.iter().rfold(0, |word, &part| word << 16 | u64::from(part as u16));
    signature.chunks(PER_WORD).map(word)
}

/// A 0 or a 1 for each bit.
pub(crate) fn to_numbers(signature: &[f32]) -> Vec<f32> {
    let bits = |&part: &f32| (0..16).map(move |bit| f32::from(part as u16 >> bit & 1));
    signature.iter().flat_map(bits).collect()
}

/// How many bits differ.
pub(crate) fn distance(a: &[f32], b: &[f32]) -> f32 {
    to_words(a).zip(to_words(b)).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>() as f32
}

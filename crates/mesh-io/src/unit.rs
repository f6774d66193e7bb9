/// The length that a coordinate of 1 stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Unit {
    Micrometre,
    Millimetre,
    Centimetre,
    Inch,
    Foot,
    Metre,
}

impl Unit {
    const ALL: [(Self, &str, f64); 6] = [
        (Self::Micrometre, "um", 0.001),
        (Self::Millimetre, "mm", 1.0),
        (Self::Centimetre, "cm", 10.0),
        (Self::Inch, "in", 25.4),
        (Self::Foot, "ft", 304.8),
        (Self::Metre, "m", 1000.0),
    ];

    /// Its length in millimetres.
    pub fn millimetres(self) -> f64 {
        Self::ALL[self as usize].2
    }

    /// `um`, `mm`, `cm`, `in`, `ft` or `m`.
    pub fn symbol(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// The unit with this [`symbol`](Self::symbol).
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::ALL.iter().find(|known| known.1 == symbol).map(|known| known.0)
    }
}

use std::fmt;

/// The length that a coordinate of 1 stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Unit {
    Micron,
    Millimetre,
    Centimetre,
    Metre,
    Inch,
    Foot,
}

impl Unit {
    /// Every unit.
    pub const ALL: [Self; 6] =
        [Self::Micron, Self::Millimetre, Self::Centimetre, Self::Metre, Self::Inch, Self::Foot];

    /// Its length in millimetres.
    pub fn millimetres(self) -> f64 {
        match self {
            Self::Micron => 0.001,
            Self::Millimetre => 1.0,
            Self::Centimetre => 10.0,
            Self::Metre => 1000.0,
            Self::Inch => 25.4,
            Self::Foot => 304.8,
        }
    }

    /// `um`, `mm`, `cm`, `m`, `in` or `ft`.
    pub fn symbol(self) -> &'static str {
        self.spellings()[0]
    }

    /// The unit with this symbol or name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        let singular = name.strip_suffix('s').filter(|stem| stem.len() > 4).unwrap_or(&name);
        let singular = if name == "inches" { "inch" } else { singular };
        Self::ALL.into_iter().find(|unit| unit.spellings().contains(&singular))
    }

    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Micron => &["um", "µm", "μm", "micron", "micrometre", "micrometer"],
            Self::Millimetre => &["mm", "millimetre", "millimeter"],
            Self::Centimetre => &["cm", "centimetre", "centimeter"],
            Self::Metre => &["m", "metre", "meter"],
            Self::Inch => &["in", "inch"],
            Self::Foot => &["ft", "foot", "feet"],
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

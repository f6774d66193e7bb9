//! Options that take one of a few words, or a count, for the commands and the web page alike.

use std::{
    num::{IntErrorKind, ParseIntError},
    str::FromStr,
};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use shapeprint_retrieval::{Kind, Reranking};

/// Takes each of a library's `choices` by its `name`.
pub fn by_name<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = T>,
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let choices = Vec::from_iter(choices);
    PossibleValuesParser::new(choices.iter().copied().map(name)).try_map(move |given| {
        choices.iter().copied().find(|&choice| name(choice) == given).ok_or("unknown")
    })
}

/// Takes a `NonZero` number, whose own message for 0 speaks of types.
pub fn at_least_one<T: FromStr<Err = ParseIntError>>(given: &str) -> Result<T, &'static str> {
    given.parse().map_err(|fault: ParseIntError| match fault.kind() {
        IntErrorKind::PosOverflow => "too large",
        _ => "must be a whole number, at least 1",
    })
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Only {
    Surfaces,
    Images,
}

impl From<Only> for Kind {
    fn from(only: Only) -> Self {
        match only {
            Only::Surfaces => Self::Surface,
            Only::Images => Self::Image,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Rerank {
    /// The method's own distances
    None,
    /// Bring closer the shapes that chains of near neighbours link to the query
    Diffusion,
    /// The same idea, by a fixed number of rounds of averaging
    Transduction,
}

impl Rerank {
    /// A method's name with this re-ranking.
    pub fn title(self, method: &str) -> String {
        match self {
            Self::None => method.into(),
            Self::Diffusion => format!("{method} with diffusion"),
            Self::Transduction => format!("{method} with transduction"),
        }
    }
}

impl From<Rerank> for Option<Reranking> {
    fn from(rerank: Rerank) -> Self {
        match rerank {
            Rerank::None => None,
            Rerank::Diffusion => Some(Reranking::Diffusion),
            Rerank::Transduction => Some(Reranking::Transduction),
        }
    }
}

//! A request's query string, in which a key may repeat.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use axum::{
    extract::{FromRequestParts, Query},
    http::request::Parts,
};

use super::Failure;

pub struct Parameters(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Parameters {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        Ok(Self(Query::try_from_uri(&parts.uri).map_err(Failure::bad_request)?.0))
    }
}

impl Parameters {
    pub fn all(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(theirs, _)| theirs == key).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, key: &'static str) -> Option<&str> {
        self.all(key).last()
    }

    pub fn text(&self, key: &'static str) -> Result<String, Failure> {
        self.get(key).map(String::from).ok_or_else(|| missing(key))
    }

    /// Without a `default`, the number is required.
    pub fn number<T: FromStr + PartialOrd + Display>(
        &self,
        key: &'static str,
        range: RangeInclusive<T>,
        default: Option<T>,
    ) -> Result<T, Failure> {
        let Some(text) = self.get(key) else { return default.ok_or_else(|| missing(key)) };
        text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            Failure::bad_request(format_args!("{key} takes a number from {least} to {most}"))
        })
    }

    pub fn finite(&self, key: &'static str) -> Result<f64, Failure> {
        let number = self.text(key)?.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| Failure::bad_request(format_args!("{key} takes a number")))
    }

    pub fn parsed<T: FromStr<Err: Display>>(
        &self,
        key: &'static str,
    ) -> Result<Option<T>, Failure> {
        let value = self.get(key).map(str::parse).transpose();
        value.map_err(|cause| Failure::bad_request(format_args!("{key}: {cause}")))
    }

    /// One of the words that the command line takes for the same option.
    pub fn choice<T: clap::ValueEnum>(&self, key: &'static str) -> Result<Option<T>, Failure> {
        let choice = self.get(key).map(|word| T::from_str(word, true)).transpose();
        choice.map_err(|cause| Failure::bad_request(format_args!("{key}: {cause}")))
    }
}

fn missing(key: &str) -> Failure {
    Failure::bad_request(format_args!("the parameter {key} is missing"))
}

//! The page's files, built into the binary. No request ever names a file on disk.

use axum::{
    http::{Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

use super::Failure;

macro_rules! assets {
    ($($name:literal),* $(,)?) => {
        [$((concat!("/", $name), include_str!(concat!("../../web/", $name)))),*]
    };
}

const PAGE: &str = include_str!("../../web/index.html");
const VIEWS: [&str; 7] =
    ["/", "/similar", "/shape", "/part", "/compare", "/duplicates", "/evaluation"];
const ASSETS: &[(&str, &str)] = &assets![
    "style.css",
    "icon.svg",
    "app.js",
    "api.js",
    "dom.js",
    "cards.js",
    "sizes.js",
    "viewer.js",
    "browse.js",
    "similar.js",
    "shape.js",
    "compare.js",
    "duplicates.js",
    "evaluation.js",
];

pub async fn asset(method: Method, uri: Uri) -> Result<Response, Failure> {
    let path = uri.path();
    let page = VIEWS.contains(&path).then_some(PAGE);
    let text = ASSETS.iter().find(|(name, _)| *name == path).map(|(_, text)| *text).or(page);
    let text = text.filter(|_| method == Method::GET || method == Method::HEAD);
    let text = text.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "no such page"))?;
    let media_type = match path.rsplit_once('.').unwrap_or_default().1 {
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    Ok(([(header::CONTENT_TYPE, media_type)], text).into_response())
}

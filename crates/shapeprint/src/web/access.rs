//! Who may ask, and who may edit.

use std::net::IpAddr;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use super::{Failure, Shared};

const PROTECTIONS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Access {
    /// Whether only this machine can connect.
    pub is_private: bool,
    pub token: Option<Vec<u8>>,
    /// Host names to answer to, besides `localhost` and numbers.
    pub names: Vec<String>,
}

impl Access {
    pub fn allows_edits(&self) -> bool {
        self.is_private || self.token.is_some()
    }

    pub(super) fn check_editor(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let given = headers.get(header::AUTHORIZATION).map(HeaderValue::as_bytes);
        let given = given.and_then(|value| value.strip_prefix(b"Bearer ")).unwrap_or_default();
        match &self.token {
            Some(token) if token.ct_eq(given).into() => Ok(()),
            Some(_) => Err(Failure::new(StatusCode::UNAUTHORIZED, "the token is missing or wrong")),
            None if self.is_private => Ok(()),
            None => Err(forbidden("this server is read-only")),
        }
    }

    /// Another site can point a name of its own at this machine, but never a number or `localhost`.
    fn check_visitor(&self, headers: &HeaderMap, is_api: bool) -> Result<(), Failure> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text("host").unwrap_or_default();
        let is_ours = host.parse::<Authority>().is_ok_and(|authority| {
            let name = authority.host().trim_matches(['[', ']']);
            let mut names = self.names.iter().map(String::as_str).chain(["localhost"]);
            name.parse::<IpAddr>().is_ok() || names.any(|ours| ours.eq_ignore_ascii_case(name))
        });
        if !is_ours {
            return Err(forbidden("unknown Host; start the server with --allow-host to accept it"));
        }
        let is_same =
            |origin: &str| origin.split_once("://").is_some_and(|o| o.1.eq_ignore_ascii_case(host));
        let is_foreign = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
        if !text("origin").is_none_or(is_same) || (is_api && is_foreign) {
            return Err(forbidden("requests from other sites are refused"));
        }
        Ok(())
    }
}

fn forbidden(message: &str) -> Failure {
    Failure::new(StatusCode::FORBIDDEN, message)
}

pub(super) async fn guard(State(server): Shared, request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let mut response = match server.access.check_visitor(request.headers(), is_api) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    if let Some(failure) = response.extensions_mut().remove::<Failure>()
        && !server.access.is_private
    {
        response = failure.without_paths(server.index.path()).into_response();
    }
    for (name, value) in PROTECTIONS.into_iter().chain([("cache-control", "no-cache")]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_server_takes_edits_only_with_its_token() {
        let bearing = |token: &str| {
            HeaderMap::from_iter([(
                header::AUTHORIZATION,
                format!("Bearer {token}").parse().unwrap(),
            )])
        };
        let open = Access { is_private: false, token: None, names: Vec::new() };
        assert!(!open.allows_edits() && open.check_editor(&bearing("")).is_err());
        let locked = Access { token: Some(b"secret".into()), ..open };
        assert!(locked.check_editor(&bearing("secret")).is_ok());
        for wrong in [HeaderMap::new(), bearing(""), bearing("secre"), bearing("secrets")] {
            assert!(locked.check_editor(&wrong).is_err());
        }
    }
}

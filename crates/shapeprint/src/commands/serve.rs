use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use anyhow::{Result, ensure};

use crate::{
    Usage,
    web::{self, Access},
};

const DEFAULT_PORT: u16 = 8421;
const TOKEN_VARIABLE: &str = "SHAPEPRINT_TOKEN";
const SHORTEST_TOKEN: usize = 16;

/// Browse and search an index in a web browser
///
/// On any address but loopback the page is read-only, unless the environment variable
/// SHAPEPRINT_TOKEN holds a secret of 16 characters or more, which editors must then give.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint serve models.index --port 8000")]
pub struct Serve {
    /// The index file
    index: PathBuf,
    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = DEFAULT_PORT, value_name = "N")]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, default_value_t = Ipv4Addr::LOCALHOST.into(), value_name = "ADDRESS")]
    host: IpAddr,
    /// A name by which browsers reach this machine, besides localhost and its numbers
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

impl Serve {
    pub fn on_loopback(index: PathBuf, port: Option<u16>) -> Self {
        let (port, host) = (port.unwrap_or(DEFAULT_PORT), Ipv4Addr::LOCALHOST.into());
        Self { index, port, host, allow_host: Vec::new() }
    }

    pub fn run(self) -> Result<()> {
        let token = std::env::var_os(TOKEN_VARIABLE).filter(|token| !token.is_empty());
        let token = token.map(|token| token.into_encoded_bytes());
        ensure!(
            token.as_ref().is_none_or(|token| {
                token.len() >= SHORTEST_TOKEN && token.iter().all(u8::is_ascii_graphic)
            }),
            Usage(format!(
                "{TOKEN_VARIABLE} needs at least {SHORTEST_TOKEN} ASCII characters, and no space"
            ))
        );
        // A further name means a proxy, which brings other machines to loopback.
        let is_private = self.host.is_loopback() && self.allow_host.is_empty();
        let access = Access { is_private, token, names: self.allow_host };
        web::serve(self.index, SocketAddr::new(self.host, self.port), access)
    }
}

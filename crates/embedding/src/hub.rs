//! Weights from the Hugging Face hub, in the cache that its other clients use.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use ring::digest::{Context, Digest, SHA256, digest};
use tempfile::NamedTempFile;
use ureq::{
    Agent,
    tls::{RootCerts, TlsConfig},
};

use crate::{Error, error::At};

/// The smallest DINOv2: 88 MB, under the Apache 2.0 licence.
pub const DEFAULT_NETWORK: &str = "facebook/dinov2-small";

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
/// How long a server may take to connect or to answer.
const PATIENCE: Duration = Duration::from_secs(30);
/// A download is given up once it cannot average this many bytes a second.
const SLOWEST: u64 = 50_000;

/// How far the download of one file has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Download<'a> {
    /// The file's name.
    pub file: &'a str,
    /// Bytes so far.
    pub received: u64,
    /// Bytes in all.
    pub size: u64,
}

/// Where networks come from and where they are kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hub {
    /// The server's address.
    pub endpoint: String,
    /// The folder with a `models--OWNER--NAME` for each network.
    pub cache: PathBuf,
    /// Whether only the cache may be used.
    pub is_offline: bool,
}

/// What the server says of a file.
struct Listing {
    commit: String,
    /// The file's hash: SHA-256 for large files, and Git's for the rest.
    etag: String,
}

impl Hub {
    /// Follows `HF_ENDPOINT`, `HF_HUB_OFFLINE`, and the first of `HF_HUB_CACHE`, `HF_HOME`,
    /// `XDG_CACHE_HOME` and the home folder.
    pub fn from_environment() -> Result<Self, Error> {
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let caches = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = || path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
        let is_true = |value: String| matches!(&*value.to_lowercase(), "1" | "on" | "yes" | "true");
        Ok(Self {
            endpoint: text("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()),
            cache: path("HF_HUB_CACHE")
                .or_else(|| Some(home()?.join("hub")))
                .ok_or(Error::NoCache)?,
            is_offline: text("HF_HUB_OFFLINE").is_some_and(is_true),
        })
    }

    /// The folder for [`Network::load`](crate::Network::load) of a name such as
    /// `facebook/dinov2-small`. If the cache holds it, no connection is made.
    pub fn fetch(&self, name: &str, mut progress: impl FnMut(Download)) -> Result<PathBuf, Error> {
        let is_word = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let Some((owner, model)) = name.split_once('/').filter(|(a, b)| is_word(a) && is_word(b))
        else {
            return Err(Error::UnknownNetwork { name: name.into() });
        };
        let root = self.cache.join(format!("models--{owner}--{model}"));
        let (reference, snapshots) = (root.join("refs/main"), root.join("snapshots"));
        let known = fs::read_to_string(&reference).map(|commit| snapshots.join(commit.trim()));
        if let Ok(folder) = known
            && [CONFIG, WEIGHTS].iter().all(|file| folder.join(file).is_file())
        {
            return Ok(folder);
        }
        if self.is_offline {
            return Err(Error::Offline { name: name.into(), cache: self.cache.clone() });
        }

        let (agent, mut commit) = (agent(), None);
        for file in [CONFIG, WEIGHTS] {
            let url = format!("{}/{name}/resolve/main/{file}", self.endpoint.trim_end_matches('/'));
            let listing = list(&agent, &url)?;
            let blob = root.join("blobs").join(&listing.etag);
            if !blob.is_file() {
                download(&agent, &url, &blob, |received, size| {
                    progress(Download { file, received, size });
                })?;
            }
            let entry = snapshots.join(commit.get_or_insert(listing.commit)).join(file);
            link(&Path::new("../../blobs").join(listing.etag), &entry).at(&entry)?;
        }
        let commit = commit.unwrap_or_default();
        let mut draft = draft_of(&reference).at(&reference)?;
        draft.write_all(commit.as_bytes()).and_then(|()| keep(draft, &reference)).at(&reference)?;
        Ok(snapshots.join(commit))
    }
}

fn agent() -> Agent {
    #[allow(deprecated, reason = "its key exchange is not post-quantum, but the files are public")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(provider).build())
        .timeout_resolve(Some(PATIENCE))
        .timeout_connect(Some(PATIENCE))
        .build()
        .into()
}

fn failure(url: &str, cause: impl ToString) -> Error {
    Error::Download { url: url.into(), cause: cause.to_string() }
}

/// The hub names the commit and the hash in its own answer, not in the one that it redirects to.
fn list(agent: &Agent, url: &str) -> Result<Listing, Error> {
    let request = agent.head(url).config().max_redirects(0).timeout_global(Some(PATIENCE));
    let answer = request.build().call().map_err(|cause| failure(url, cause))?;
    let hash = |name: &str| {
        let value = answer.headers().get(name)?.to_str().ok()?;
        let value = value.trim_start_matches("W/").trim_matches('"');
        // It becomes a file's name.
        is_hash(value).then(|| value.to_ascii_lowercase())
    };
    let found = hash("x-repo-commit").zip(hash("x-linked-etag").or_else(|| hash("etag")));
    let (commit, etag) = found.ok_or_else(|| failure(url, "the answer is not a model hub's"))?;
    Ok(Listing { commit, etag })
}

fn download(
    agent: &Agent,
    url: &str,
    blob: &Path,
    mut progress: impl FnMut(u64, u64),
) -> Result<(), Error> {
    let sized = agent.head(url).config().timeout_global(Some(PATIENCE)).build().call();
    let sized = sized.map_err(|cause| failure(url, cause))?;
    let size = sized.headers().get("content-length").and_then(|n| n.to_str().ok()?.parse().ok());
    let size: u64 = size.ok_or_else(|| failure(url, "the server gives no size"))?;
    let allowed = PATIENCE + Duration::from_secs(size / SLOWEST);
    let answer = agent.get(url).config().timeout_global(Some(allowed)).build().call();
    let mut body = answer.map_err(|cause| failure(url, cause))?.into_body().into_reader();

    let (mut draft, mut hash) = (draft_of(blob).at(blob)?, Context::new(&SHA256));
    let (mut buffer, mut received) = (vec![0; 1 << 16], 0);
    while let count @ 1.. = body.read(&mut buffer).map_err(|cause| failure(url, cause))? {
        draft.write_all(&buffer[..count]).at(blob)?;
        hash.update(&buffer[..count]);
        received += count as u64;
        progress(received, size);
    }
    if received != size || contradicts(blob, &hexadecimal(hash.finish())) {
        return Err(failure(url, "what arrived does not match its size or checksum"));
    }
    keep(draft, blob).at(blob)
}

/// A file beside `path`, with the usual permissions, that is deleted unless it is kept.
fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().suffix(".incomplete").make_in(folder, |path| File::create_new(path))
}

fn keep(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// `blob` is relative to the folder of `entry`.
fn link(blob: &Path, entry: &Path) -> io::Result<()> {
    let folder = entry.parent().unwrap_or(entry);
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    let outcome = std::os::unix::fs::symlink(blob, entry);
    #[cfg(not(unix))]
    let outcome = fs::hard_link(folder.join(blob), entry);
    outcome.or_else(|error| if entry.is_file() { Ok(()) } else { Err(error) })
}

pub(crate) fn checksum(bytes: &[u8]) -> String {
    hexadecimal(digest(&SHA256, bytes))
}

/// Fails if `path` leads to a file of the cache that is named after another checksum.
pub(crate) fn check_blob(path: &Path, checksum: &str) -> Result<(), Error> {
    let path = path.canonicalize().at(path)?;
    if contradicts(&path, checksum) { Err(Error::DamagedCache { path }) } else { Ok(()) }
}

fn contradicts(blob: &Path, checksum: &str) -> bool {
    let name = blob.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| is_hash(name) && name.len() == checksum.len() && name != checksum)
}

fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hexadecimal(digest: Digest) -> String {
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

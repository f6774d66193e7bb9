use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::Path,
    thread,
};

use shapeprint_embedding::{Error, Hub, Network, Precision};
use tempfile::tempdir;

use crate::{tiny::write_network, tiny_network};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    NotFound,
    CutShort,
    FlippedBit,
    SignInPage,
    PathForHash,
}

/// A hub on the loopback interface that redirects to its files, as the real one does.
fn mock(cache: &Path, fault: Fault) -> Hub {
    let source = tempdir().unwrap();
    write_network(source.path(), 0, false);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let _ = stream.write_all(&answer(&request[0], source.path(), fault));
        }
    });
    Hub { endpoint, cache: cache.into(), is_offline: false }
}

fn answer(request: &str, source: &Path, fault: Fault) -> Vec<u8> {
    let is_config = request.contains("config.json");
    let file = if is_config { "config.json" } else { "model.safetensors" };
    let head = |status: &str, length: usize| {
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")
    };
    let hash = match fault {
        Fault::NotFound => return head("404 Not Found", 0).into(),
        Fault::SignInPage => return head("200 OK", 0).into(),
        Fault::PathForHash => "../../escaped",
        _ if is_config => COMMIT,
        _ => tiny_network().checksum(),
    };
    if request.contains(" /owner/tiny/resolve/main/") {
        let headers = format!("X-Repo-Commit: {COMMIT}\r\nX-Linked-ETag: \"{hash}\"");
        return head(&format!("302 Found\r\nLocation: /files/{file}\r\n{headers}"), 0).into();
    }
    let mut body = fs::read(source.join(file)).unwrap();
    let head = head("200 OK", body.len());
    match fault {
        _ if request.starts_with("HEAD") => body.clear(),
        Fault::CutShort if !is_config => body.truncate(70_000),
        Fault::FlippedBit if !is_config => body[70_000] ^= 1,
        _ => {}
    }
    [head.into(), body].concat()
}

#[test]
fn a_download_fills_the_usual_cache_and_is_made_once() {
    let (cache, mut last) = (tempdir().unwrap(), None);
    let hub = mock(cache.path(), Fault::None);
    let folder = hub.fetch("owner/tiny", |step| last = Some((step.received, step.size))).unwrap();
    let root = cache.path().join("models--owner--tiny");
    assert_eq!(folder, root.join("snapshots").join(COMMIT));
    assert_eq!(fs::read_to_string(root.join("refs/main")).unwrap(), COMMIT);
    let size = root.join("blobs").join(tiny_network().checksum()).metadata().unwrap().len();
    assert_eq!(last, Some((size, size)));
    assert_eq!(Network::load(&folder, Precision::Int8).unwrap().width(), 128);

    let broken = mock(cache.path(), Fault::NotFound);
    assert_eq!(broken.fetch("owner/tiny", |_| panic!("nothing is due")).unwrap(), folder);
}

#[test]
fn a_failed_download_names_its_cause_and_leaves_no_weights() {
    let cache = tempdir().unwrap();
    for (fault, expected) in [
        (Fault::NotFound, "404"),
        (Fault::SignInPage, "not a model hub's"),
        (Fault::PathForHash, "not a model hub's"),
        (Fault::CutShort, "model.safetensors"),
        (Fault::FlippedBit, "checksum"),
    ] {
        let message =
            mock(cache.path(), fault).fetch("owner/tiny", |_| {}).unwrap_err().to_string();
        assert!(message.starts_with("cannot download") && message.contains(expected), "{message}");
    }
    let blobs = fs::read_dir(cache.path().join("models--owner--tiny/blobs")).unwrap();
    assert_eq!(blobs.map(|blob| blob.unwrap().file_name()).collect::<Vec<_>>(), [COMMIT]);
    assert!(mock(cache.path(), Fault::None).fetch("owner/tiny", |_| {}).is_ok());
}

#[test]
fn a_dropped_connection_and_offline_mode_are_explained() {
    let (cache, listener) = (tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(drop));
    let hub = Hub { endpoint, cache: cache.path().into(), is_offline: false };
    let message = hub.fetch("owner/tiny", |_| {}).unwrap_err().to_string();
    assert!(message.contains(&hub.endpoint) && message.contains("name a folder"), "{message}");

    let hub = Hub { is_offline: true, ..hub };
    assert!(matches!(hub.fetch("owner/tiny", |_| {}), Err(Error::Offline { .. })));
    for name in ["tiny", "../tiny", "/weights/tiny", "a/b/c", "a/b?c", ""] {
        assert!(matches!(hub.fetch(name, |_| {}), Err(Error::UnknownNetwork { .. })), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_bit_that_flips_in_the_cache_is_noticed_and_can_be_mended() {
    let cache = tempdir().unwrap();
    let hub = mock(cache.path(), Fault::None);
    let load = || Network::load(hub.fetch("owner/tiny", |_| {}).unwrap(), Precision::Int8);
    let weights = hub.fetch("owner/tiny", |_| {}).unwrap().join("model.safetensors");
    let mut bytes = fs::read(&weights).unwrap();
    bytes[70_000] ^= 1;
    fs::write(weights, bytes).unwrap();
    let Err(Error::DamagedCache { path }) = load() else { panic!("the damage went unnoticed") };
    fs::remove_file(path).unwrap();
    assert!(load().is_ok());
}

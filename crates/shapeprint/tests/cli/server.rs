//! The JSON API of `serve`. The page itself is tested in a browser, by `tests/browser`.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};
use shapeprint_mesh::primitives;

use crate::folder::Folder;

const BALL: &str = "name=ball/m0.off";

struct Server {
    process: Child,
    host: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        let host = url.trim().trim_start_matches("http://").trim_end_matches('/').into();
        Self { process, host }
    }

    fn of(folder: &Folder) -> Self {
        Self::start(&mut folder.command("serve i --port 0"))
    }

    /// `headers` are whole lines. The body of the answer is null unless it is JSON.
    fn send(&self, request: &str, headers: &str, body: &[u8]) -> (u16, Value) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.host)
        };
        let head =
            format!("{request} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n", body.len());
        stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(body)).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let answer = String::from_utf8_lossy(&answer);
        let body = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1);
        (answer[9..12].parse().unwrap(), body.unwrap_or_default())
    }

    fn status(&self, path: &str) -> u16 {
        self.send(&format!("GET {path}"), "", b"").0
    }

    #[track_caller]
    fn get(&self, route: &str) -> Value {
        loop {
            match self.send(&format!("GET /api/{route}"), "", b"") {
                (200, body) => return body,
                (202, _) => std::thread::sleep(Duration::from_millis(20)),
                other => panic!("{route}: {other:?}"),
            }
        }
    }

    fn edit(&self, headers: &str, body: Value) -> u16 {
        let headers = format!("Content-Type: application/json\r\n{headers}");
        self.send(&format!("PUT /api/shape?{BALL}"), &headers, body.to_string().as_bytes()).0
    }

    fn upload(&self, name: &str, bytes: &[u8]) -> (u16, Value) {
        self.send(&format!("POST /api/uploads?name={name}"), "", bytes)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn the_api_answers_as_the_commands_do() {
    let folder = Folder::indexed();
    let server = Server::start(&mut folder.command("serve i --port 0 --threads 1"));
    assert!(server.host.starts_with("127.0.0.1:"));
    assert_eq!(
        server.get(&format!("search?{BALL}&top=5")),
        folder.json("search i ball/m0.off --top 5")
    );
    assert_eq!(
        server.get(&format!("search?{BALL}&good=ring/m1.off&bad=ball/m2.off&rerank=none")),
        folder.json("search i ball/m0.off --good ring/m1.off --bad ball/m2.off --rerank none")
    );
    assert_eq!(server.get("duplicates"), folder.json("duplicates i"));
    assert_eq!(server.get("evaluation")["plain"], folder.json("eval i"));
    let mut measured = folder.json("info shapes/ball/m0.off");
    measured["from"] = json!("file");
    assert_eq!(server.get(&format!("measurements?{BALL}")), measured);
    let length = |list: &Value| list.as_array().unwrap().len();
    let vertices = length(&server.get(&format!("mesh?{BALL}"))["positions"]);
    assert_eq!(length(&server.get(&format!("colours?{BALL}&by=hks"))["colours"]), vertices);
    assert_eq!(
        length(&server.get("match?source=ball/m0.off&target=ball/m2.off")["source"]),
        vertices
    );

    folder.add("query.stl", &primitives::torus(20));
    let (_, upload) = server.upload("query.stl", &folder.read("query.stl"));
    let by_upload = format!("search?upload={}", upload["upload"].as_str().unwrap());
    assert_eq!(server.get(&by_upload), folder.json("search i query.stl"));

    assert_eq!(server.edit("", json!({ "label": " globe ", "tags": ["<b>", "", "round"] })), 200);
    assert_eq!(server.get("shapes?text=%3Cb%3E")["shapes"][0]["label"], "globe");
    let expected = json!([{ "rank": 1, "name": "ball/m0.off", "label": "globe" }]);
    assert_eq!(folder.json("search i --text round"), expected);
}

#[test]
fn bad_requests_get_a_reason_and_the_server_carries_on() {
    let folder = Folder::indexed();
    let server = Server::of(&folder);
    for (path, status) in [
        ("/api/search", 400),
        ("/api/search?name=ball/m0.off&top=0", 400),
        ("/api/search?name=ball/m0.off&method=magic", 422),
        ("/api/search?name=shapes/ball/m0.off", 404),
        ("/api/search?upload=gone", 404),
        ("/api/thumbnail?name=../i", 404),
        ("/../i", 404),
        ("/shapes/ball/m0.off", 404),
    ] {
        let (found, body) = server.send(&format!("GET {path}"), "", b"");
        assert!(found == status && body["error"].is_string(), "{path}: {found} {body}");
    }
    assert_eq!(server.edit("", json!({ "tags": [] })), 422);
    assert_eq!(server.edit("", json!({ "label": "a\nb", "tags": [] })), 400);

    let refuses = |name, bytes: &[u8], status, reason: &str| {
        let (found, body) = server.upload(name, bytes);
        assert!(found == status && body["error"].as_str().unwrap().contains(reason), "{body}");
    };
    refuses("a.off", b"OFF\n3 1 0\n0 0 0\n1 x 0\n", 422, "a.off");
    refuses("a.png", b"", 422, "does not take images");
    refuses("a.stl", &vec![0; 100_000_001], 413, "100 MB");

    // The buffer lies in the server's working folder, where the command line would find it.
    fs::write(
        folder.path("b.bin"),
        [0_f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat(),
    )
    .unwrap();
    let gltf = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "b.bin", "byteLength": 36 }],
    });
    folder.write("a.gltf", &gltf.to_string());
    assert_eq!(folder.json("info a.gltf")["triangles"], 1);
    refuses("a.gltf", &folder.read("a.gltf"), 422, "b.bin");
    assert_eq!(server.status("/"), 200);
}

#[test]
fn other_sites_are_refused_and_a_shared_server_is_read_only_without_its_token() {
    let folder = Folder::indexed();
    let (server, note) = (Server::of(&folder), || json!({ "label": "x", "tags": [] }));
    for foreign in [
        "Host: other.example",
        "Origin: http://other.example",
        "Origin: null",
        "Sec-Fetch-Site: cross-site",
    ] {
        assert_eq!(
            server.send("GET /api/index", &format!("{foreign}\r\n"), b"").0,
            403,
            "{foreign}"
        );
        assert_eq!(server.edit(&format!("{foreign}\r\n"), note()), 403, "{foreign}");
    }
    let details = server.get(&format!("shape?{BALL}"));
    assert!(details["label"].is_null() && details["path"].is_string(), "{details}");

    let shared = || folder.command("serve i --port 0 --allow-host shapes.example");
    let server = Server::start(&mut shared());
    assert_eq!(server.send("GET /", "Host: shapes.example:80\r\n", b"").0, 200);
    assert_eq!(server.edit("", note()), 403);
    assert_eq!(server.get(&format!("shape?{BALL}"))["path"], Value::Null);
    let server = Server::start(shared().env("SHAPEPRINT_TOKEN", "0123456789abcdef"));
    assert_eq!(server.edit("", note()), 401);
    assert_eq!(server.edit("Authorization: Bearer 0123456789abcdef\r\n", note()), 200);
}

#[test]
fn a_shared_server_does_not_say_where_its_index_is() {
    let folder = Folder::indexed();
    let mut command = folder.command("serve --port 0 --allow-host shapes.example");
    let server = Server::start(command.arg(folder.path("i")));
    let error = |route: &str| server.send(&format!("GET /api/{route}"), "", b"").1["error"].clone();
    assert_eq!(error("shape?name=x"), "i: no shape is named \"x\"");
    fs::remove_file(folder.path("i")).unwrap();
    assert_eq!(error("shapes"), "the server failed; its log has the cause");
}

#[test]
fn searches_take_the_size_filters_of_the_command_line() {
    let folder = crate::sizes::library();
    let server = Server::of(&folder);
    let expected = folder.json("search i inch.3mf --same-size 7% --height 26..");
    assert_eq!(expected[0]["name"], "thick.stl");
    assert_eq!(server.get("search?name=inch.3mf&same_size=0.07&height=26.."), expected);
    assert_eq!(server.status("/api/search?name=inch.3mf&length=long"), 400);
}

#[test]
fn changes_to_the_index_appear_without_a_restart() {
    let folder = Folder::indexed();
    let server = Server::of(&folder);
    // A reload that takes long leaves the earlier signatures in use meanwhile.
    let count_becomes = |count| {
        let found = || server.get(&format!("search?{BALL}&top=99")).as_array().unwrap().len();
        assert!((0..100).any(|_| found() == count), "{count}");
    };
    count_becomes(8);
    folder.add("shapes/box.off", &primitives::cube(6));
    folder.run("index shapes -o i");
    assert_eq!(server.get("shapes?text=box")["total"], 1);
    count_becomes(9);

    for file in
        ["i", "i-wal", "i-shm"].map(|name| folder.path(name)).iter().filter(|file| file.exists())
    {
        fs::remove_file(file).unwrap();
    }
    fs::remove_dir_all(folder.path("shapes/ring")).unwrap();
    folder.run("index shapes -o i");
    count_becomes(5);
}

#[test]
fn an_index_of_parts_answers_as_the_commands_do_and_follows_its_labels() {
    let folder = Folder::with_shapes(6);
    folder.run("index shapes -o i --method parts");
    let server = Server::of(&folder);
    let distinction = || server.get(&format!("colours?{BALL}&by=distinction"))["values"].clone();
    assert_eq!(server.get(&format!("search?{BALL}")), folder.json("search i ball/m0.off"));
    assert_eq!(server.get("evaluation")["reranked"], Value::Null);
    let found = server.get("part?name=ring/m1.off&x=-1&y=0&z=0&radius=1");
    assert!(found[0]["name"].as_str().unwrap().starts_with("ring/"));

    let before = distinction();
    folder.write("labels.csv", "m0,odd\nm1,odd\nm2,other\nm3,other\nm4,other\nm5,other\n");
    folder.run("index shapes -o i --labels labels.csv");
    // A slow reload lets the first answers come from the earlier labels.
    assert!((0..100).any(|_| distinction() != before));
}

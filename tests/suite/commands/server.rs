//! `pin` and `sync` against a server on loopback that wants to know who asks.
#![cfg(unix)]

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::sandbox::Sandbox;

/// The user `secret`, with the password `secret`.
const CREDENTIALS: &str = "Basic c2VjcmV0OnNlY3JldA==";

/// Answers one request by `git http-backend`, for the repositories in `root`.
fn answer(mut stream: &TcpStream, root: &Path) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut lines =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let request = lines.next().unwrap_or_default();
    let header = |line: String| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let header = |name: &str| headers.get(name).map_or("", String::as_str);
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body)?;
    if header("authorization") != CREDENTIALS {
        return write!(stream, "HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\r\n");
    }
    let [method, target] = [0, 1].map(|nth| request.split(' ').nth(nth).unwrap());
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", root).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ("GIT_PROTOCOL", header("git-protocol")),
    ]);
    let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    backend.stdin.take().unwrap().write_all(&body)?;
    stream.write_all(&[b"HTTP/1.0 200 OK\r\n", &backend.wait_with_output()?.stdout[..]].concat())
}

/// A port in a repository, and the URL and the first commit of an upstream with two.
fn served() -> (Sandbox, String, String) {
    let sandbox = Sandbox::with(&[("origin/a.md", "Stir.\n"), ("work/port/a.md", "Stir.\n")]);
    let first = sandbox.commit("origin", "One");
    sandbox.git("origin", "tag v1");
    sandbox.append("origin/a.md", "\nBoil.\n");
    sandbox.commit("origin", "Two");
    sandbox.commit("work", "Port");
    sandbox.git(".", "config --global safe.bareRepository explicit");
    let (listener, root) = (TcpListener::bind("127.0.0.1:0").unwrap(), sandbox.path("."));
    let url = format!("http://{}/origin/.git", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = answer(&it, &root)));
    (sandbox, url, first)
}

const START: &str = "cd work; export no_proxy=127.0.0.1 GIT_TERMINAL_PROMPT=0; pstack-parity";

#[test]
fn the_header_of_the_ports_own_repository_signs_in() {
    let (sandbox, url, _) = served();
    let run = |arguments: &str| sandbox.shell(&format!("{START} {arguments}"));
    run(&format!("pin {url} --name kit --rev v1")).refuses(&["git"]);
    sandbox.git("work", &format!("config http.extraheader 'Authorization: {CREDENTIALS}'"));
    run(&format!("pin {url} --name kit --rev v1")).passes();
    run("init upstream/kit port").passes();
    run("sync --to main --apply").passes();
    assert_eq!(sandbox.read("work/port/a.md"), "Stir.\n\nBoil.\n");
}

#[test]
fn each_command_asks_once_for_credentials() {
    let (sandbox, url, first) = served();
    sandbox.write(
        "ask",
        format!("#!/bin/sh\necho \"$1\" >> '{}'\necho secret\n", sandbox.path("asked").display()),
    );
    sandbox.shell("chmod +x ask; git config --global core.askPass $PWD/ask").passes();
    sandbox.write("work/parity/config.toml", "[[map]]\nupstream = 'upstream/kit'\nport = 'port'\n");
    let pins = [
        "",
        "--find-base port",
        "--rev v1",
        &format!("--rev {first:.8}"),
        &format!("--rev {first}"),
    ];
    let pins = pins.map(|flags| format!("pin {url} --name kit {flags}"));
    for arguments in pins.iter().map(String::as_str).chain(["sync --to main --apply"]) {
        sandbox.write("asked", "");
        sandbox.shell(&format!("{START} {arguments}")).passes();
        assert_eq!(sandbox.read("asked").matches("Password").count(), 1, "{arguments}");
        assert!(!sandbox.read("work/parity/upstream.lock").contains("secret"));
    }
}

#[test]
fn a_name_that_is_a_tag_and_a_branch_is_the_tag_to_pin_and_to_sync() {
    let (sandbox, url, first) = served();
    sandbox.git("origin", "branch v1");
    sandbox.git("work", &format!("config http.extraheader 'Authorization: {CREDENTIALS}'"));
    let run = |arguments: &str| sandbox.shell(&format!("{START} {arguments}"));
    run(&format!("pin {url} --name kit --rev v1")).passes().says(&first[..12]);
    run("init upstream/kit port").passes();
    run("sync --to v1").passes();
    run("sync --to heads/v1").fails().says("Boil.");
}

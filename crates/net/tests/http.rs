//! The HTTP client against a loopback server that plays back given bytes.
#![allow(clippy::unwrap_used, reason = "helpers of tests fail by panicking")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread::JoinHandle;

use kit::Kind;
use net::{Client, ClientOptions, Endpoint, Method, UpgradeError, Url, WebSocket};

/// Serves one connection, answers each request with the next reply, and hangs up. The thread returns the requests.
fn serve(replies: &[&[u8]]) -> (Endpoint, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = Endpoint::new("the server", Url::parse(&listener.local_addr().unwrap().to_string()).unwrap());
    let replies: Vec<_> = replies.iter().map(|reply| reply.to_vec()).collect();
    let thread = std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut requests = Vec::new();
        for reply in replies {
            let mut request = String::new();
            while !request.ends_with("\r\n\r\n") && stream.read_line(&mut request).unwrap() > 0 {}
            let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
            requests.push(request);
            // A client that refuses a reply hangs up before the end of it.
            let _ = stream.get_mut().write_all(&reply);
        }
        requests
    });
    (endpoint, thread)
}

fn gzip_reply(body: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(body, flate2::Compression::fast()).read_to_end(&mut packed).unwrap();
    let head = format!("HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: {}\r\n\r\n", packed.len());
    [head.into_bytes(), packed].concat()
}

#[test]
fn a_body_is_read_however_its_end_is_marked() {
    for reply in [
        &b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhello"[..],
        b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
        b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\n",
        b"HTTP/1.0 200 OK\r\n\r\nhello",
        b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 302 Found\r\nlocation: /b\r\ncontent-length: 5\r\n\r\nhello",
        &gzip_reply(b"hello"),
    ] {
        let body = Client::new(serve(&[reply]).0).get("/").map(|reply| reply.body);
        assert_eq!(body, Ok(b"hello".to_vec()), "{}", reply.escape_ascii());
    }
}

#[test]
fn requests_share_one_connection() {
    let empty = b"HTTP/1.1 204 No Content\r\n\r\n";
    let (endpoint, server) = serve(&[&gzip_reply(b"one"), empty, empty]);
    let client = Client::new(endpoint);
    client.send(Method::DELETE, "/a", &[1]).unwrap();
    client.send_bare(Method::POST, "/b").unwrap();
    client.get("/c").unwrap();
    let requests = server.join().unwrap();
    assert!(requests[0].starts_with("DELETE /a ") && requests[0].ends_with("\r\n\r\n[1]"), "{requests:?}");
    assert!(requests[1].contains("content-length: 0") && !requests[2].contains("content-length"), "{requests:?}");
}

#[test]
fn a_write_whose_reply_is_cut_short_or_unreadable_is_unconfirmed() {
    let endless_header = format!("HTTP/1.1 200 OK\r\nx: {}", "y".repeat(200_000));
    for reply in [
        "",
        "HTTP/1.1 200 OK\r\ncontent-le",
        "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhello",
        "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n5\r\nhello\r\n",
        "SSH-2.0-server\r\n",
        &endless_header,
    ] {
        let client = || Client::new(serve(&[reply.as_bytes()]).0);
        assert_eq!(client().send_bare(Method::POST, "/").unwrap_err().kind, Kind::Unconfirmed, "{reply:.60}");
        assert_eq!(client().get("/").unwrap_err().kind, Kind::Unreachable, "{reply:.60}");
    }
}

#[test]
fn a_write_that_never_left_is_not_unconfirmed() {
    let folder = tempfile::tempdir().unwrap();
    let options = ClientOptions { socket: Some(folder.path().join("missing")), ..ClientOptions::default() };
    let client = Client::with_options(Endpoint::new("the server", Url::parse("localhost").unwrap()), options);
    assert_eq!(client.send_bare(Method::POST, "/").unwrap_err().kind, Kind::Unreachable);
    assert_eq!(client.send_bare(Method::POST, "/a b").unwrap_err().kind, Kind::Failed);
}

#[test]
fn the_size_limit_applies_after_decompression() {
    let options = ClientOptions { reply_limit: Some(1 << 20), ..ClientOptions::default() };
    let client = Client::with_options(serve(&[&gzip_reply(&vec![0; 2 << 20])]).0, options);
    assert!(client.get("/").unwrap_err().message.contains("over 1 MB"));
}

#[test]
fn a_server_that_speaks_only_http_1_0_is_told_apart() {
    let (endpoint, _) = serve(&[b"HTTP/1.0 404 Not Found\r\n\r\n"]);
    assert!(matches!(WebSocket::open(&endpoint, "/", endpoint.deadline()), Err(UpgradeError::OldHttp(_))));
}

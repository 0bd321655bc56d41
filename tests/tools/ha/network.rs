//! Addresses, certificates, and servers that misbehave.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

use crate::support::{Home, serve};

/// One that goes by REST, and a read and a write that go by WebSocket.
const COMMANDS: [&str; 3] = ["ha-ctl state light.porch", "ha-ctl list", "ha-ctl on light.porch"];

fn all_are_unreachable(port: u16, cause: &str) {
    let mut home = Home::new();
    home.set("HA_URL", &format!("http://127.0.0.1:{port}"));
    home.configure("[server]\ntimeout = 0.3");
    for line in COMMANDS {
        home.run(line).exits(6).says(cause).says("hint:");
    }
}

fn answering(reply: String) -> u16 {
    serve(move |mut stream| {
        let _ = (stream.read(&mut [0; 4096]), stream.write_all(reply.as_bytes()));
    })
}

fn page(status: &str, body: &str) -> u16 {
    answering(format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len()))
}

#[test]
fn whatever_is_not_home_assistant_is_said_to_be_so() {
    all_are_unreachable(page("200 OK", "<html>router</html>"), "does not answer like Home Assistant");
    all_are_unreachable(page("404 Not Found", "nope"), "does not answer like Home Assistant");
    all_are_unreachable(answering("HTTP/1.0 404 Not Found\r\n\r\n".into()), "does not answer like Home Assistant");
    all_are_unreachable(page("502 Bad Gateway", ""), "HTTP 502");
    all_are_unreachable(answering("SSH-2.0-OpenSSH\r\n\r\n".into()), "cannot reach Home Assistant");
}

#[test]
fn every_request_names_its_user_agent() {
    // As some proxies do, this one turns away a request without the header. Any other gets a status of its own.
    let port = serve(|mut stream| {
        let mut head = [0; 4096];
        let length = stream.read(&mut head).unwrap_or(0);
        let is_named = String::from_utf8_lossy(&head[..length]).to_lowercase().contains("\r\nuser-agent: homeai/");
        let status = if is_named { "502 Bad Gateway" } else { "403 Forbidden" };
        let _ = stream.write_all(format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n").as_bytes());
    });
    all_are_unreachable(port, "HTTP 502");
}

#[test]
fn a_dead_or_hanging_server_ends_the_wait() {
    // A port that is bound and never listened on refuses for as long as we hold it.
    let holder = TcpStream::connect(("127.0.0.1", serve(|mut stream| drop(stream.read(&mut [0]))))).unwrap();
    all_are_unreachable(holder.local_addr().unwrap().port(), "connection refused");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    all_are_unreachable(silent.local_addr().unwrap().port(), "did not answer in time");
}

#[test]
fn the_token_never_follows_a_redirect() {
    let elsewhere = Home::new();
    all_are_unreachable(page(&format!("302 Found\r\nLocation: {}/api/", elsewhere.tap.url()), ""), "redirects to");
    assert_eq!(elsewhere.tap.take().connections, 0);
}

#[test]
fn broken_json_on_the_socket_sends_nothing() {
    let port = serve(|stream| {
        let Ok(mut socket) = tungstenite::accept(stream) else { return };
        socket.send(r#"{"type": "result", "id": 1, "succ"#.into()).unwrap();
        while socket.read().is_ok() {}
    });
    Home::new()
        .set("HA_URL", &format!("127.0.0.1:{port}"))
        .run("ha-ctl on light.porch")
        .exits(6)
        .says("JSON cannot be read");
}

#[test]
fn a_proxy_that_drops_what_follows_the_request_costs_only_time() {
    let mut home = Home::new();
    let upstream = home.tap.port();
    let port = serve(move |mut client| {
        let (mut house, mut first) = (TcpStream::connect(("127.0.0.1", upstream)).unwrap(), [0; 1 << 14]);
        let length = client.read(&mut first).unwrap();
        let head = first[..length].windows(4).position(|end| end == b"\r\n\r\n").unwrap();
        house.write_all(&first[..head + 4]).unwrap();
        join(&mut &client, &client, house);
    });
    home.set("HA_URL", &format!("127.0.0.1:{port}")).ok("ha-ctl toggle light.porch");
    let traffic = home.tap.take();
    assert_eq!((traffic.connections, traffic.writes.len(), traffic.failed_logins), (2, 1, 0));
}

#[test]
fn a_refused_token_is_tried_once() {
    let mut home = Home::new();
    for line in COMMANDS {
        home.set("HA_TOKEN", "wrong").run(line).exits(6).says("refused the token");
        assert_eq!(home.tap.take().connections, 1);
    }
}

/// Serves the house over TLS for `localhost`, and returns the port and the certificate to trust.
fn behind_tls(home: &Home, is_self_signed: bool) -> (u16, String) {
    let mut authority = CertificateParams::new(["localhost".to_owned()]).unwrap();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let issued = CertificateParams::new(["localhost".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let (certificate, key) = if is_self_signed { (authority.der(), authority.key()) } else { (issued.der(), &key) };
    let config = rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config =
        Arc::new(config.with_single_cert(vec![certificate.clone()], key.serialize_der().try_into().unwrap()).unwrap());

    let upstream = home.tap.port();
    let port = serve(move |client| {
        let session = rustls::ServerConnection::new(config.clone()).unwrap();
        let house = TcpStream::connect(("127.0.0.1", upstream)).unwrap();
        join(&mut rustls::StreamOwned::new(session, &client), &client, house);
    });
    (port, authority.pem())
}

/// Relays between the house and a client, which talks over `socket`.
fn join(client: &mut (impl Read + Write), socket: &TcpStream, mut house: TcpStream) {
    for stream in [socket, &house] {
        stream.set_read_timeout(Some(Duration::from_millis(2))).unwrap();
    }
    while pass_on(client, &mut house) && pass_on(&mut house, client) {}
}

fn pass_on(from: &mut impl Read, to: &mut impl Write) -> bool {
    let mut buffer = [0; 1 << 14];
    match from.read(&mut buffer) {
        Ok(length) => length > 0 && to.write_all(&buffer[..length]).is_ok(),
        Err(error) => error.kind() == std::io::ErrorKind::WouldBlock,
    }
}

#[test]
fn https_trusts_a_private_authority_only_when_told_to() {
    for is_self_signed in [false, true] {
        let mut home = Home::new();
        let (port, certificate) = behind_tls(&home, is_self_signed);
        home.write("ca.pem", &certificate);
        home.set("HA_URL", &format!("https://localhost:{port}"));
        home.run("ha-ctl list").exits(6).says("ca_file");

        home.configure("[server]\nca_file = '~/ca.pem'");
        COMMANDS.iter().for_each(|line| drop(home.ok(line)));
        home.set("HA_URL", &format!("https://127.0.0.1:{port}")).run("ha-ctl list").exits(6).says("TLS failed");

        home.configure("");
        let file = home.path("ca.pem");
        home.set("HA_URL", &format!("https://localhost:{port}"))
            .set("SSL_CERT_FILE", file.to_str().unwrap())
            .ok("ha-ctl list");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_local_name_is_resolved_by_the_systems_own_services() {
    let mut home = Home::new();
    home.write("bin/getent", "#!/bin/sh\n[ \"$2\" = homeassistant.local ] && echo \"127.0.0.1 STREAM $2\"\n");
    std::fs::set_permissions(home.path("bin/getent"), PermissionsExt::from_mode(0o755)).unwrap();
    let (bin, port) = (home.path("bin"), home.tap.port());
    home.set("PATH", bin.to_str().unwrap()).set("HA_URL", &format!("http://homeassistant.local:{port}"));
    COMMANDS.iter().for_each(|line| drop(home.ok(line)));
    home.set("HA_URL", "http://other.local:8123").run("ha-ctl list").exits(6).says("does not resolve");
}

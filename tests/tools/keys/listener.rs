//! What the listener refuses, and TLS.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::{Agent, Owner};
use crate::support::{Home, eventually};

fn open(agent: &Agent<'_>, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(agent.owner.url.trim_start_matches("http://")).unwrap();
    // A refusal may come before the request is all sent.
    let _ = stream.write_all(request.replace("KEY", &format!("authorization: Bearer {}\r\n", agent.key)).as_bytes());
    stream
}

fn status(mut stream: TcpStream) -> String {
    let mut line = [0; 12];
    stream.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line[9..]).into()
}

#[test]
fn bad_requests_are_refused() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    let long = "x".repeat(2 << 20);
    for (request, expected) in [
        ("POST /mcp HTTP/1.1\r\n\r\n".into(), "401"),
        ("POST /command HTTP/1.1\r\nauthorization: Bearer homeai_wrong\r\n\r\n".into(), "401"),
        ("POST /mcp HTTP/1.1\r\nKEYorigin: http://evil.example\r\nhost: evil.example\r\n\r\n".into(), "403"),
        ("GET /mcp HTTP/1.1\r\nKEY\r\n".into(), "405"),
        ("POST /other HTTP/1.1\r\nKEY\r\n".into(), "404"),
        ("POST /command HTTP/1.1\r\nKEYcontent-length: 2\r\n\r\n{}".into(), "400"),
        ("POST /mcp HTTP/1.1\r\nKEYcontent-length: 1\r\n\r\n{".into(), "400"),
        ("POST /mcp HTTP/1.1\r\nKEYcontent-length: 99999999999\r\n\r\n".into(), "413"),
        (format!("POST /mcp HTTP/1.1\r\nKEYtransfer-encoding: chunked\r\n\r\n200000\r\n{long}\r\n0\r\n\r\n"), "413"),
        (format!("POST /mcp HTTP/1.1\r\nKEYx: {}\r\n\r\n", &long[..64 << 10]), "431"),
    ] {
        assert_eq!(status(open(&agent, &request)), expected, "{}", &request[..request.len().min(80)]);
    }
}

#[test]
fn slow_senders_and_a_flood_hold_up_no_other_key() {
    let owner = Owner::new("");
    let (flooder, other) = (owner.agent("flooder"), owner.agent("other"));
    let slow: Vec<_> = (0..150).map(|_| open(&flooder, "POST /mcp HTTP/1.1\r\n")).collect();
    let unfinished: Vec<_> =
        (0..32).map(|_| open(&flooder, "POST /mcp HTTP/1.1\r\nKEYcontent-length: 9\r\n\r\n")).collect();
    assert_eq!(status(open(&flooder, "POST /mcp HTTP/1.1\r\nKEY\r\n")), "429");
    other.ok("ha-ctl list light");
    drop((slow, unfinished));
    eventually("the key is served again", || flooder.run("ha-ctl list light").code == 0);
}

#[test]
fn a_key_pins_the_certificate_that_the_daemon_made() {
    let (owner, impostor) = (Owner::new("tls = 'on'"), Owner::new("tls = 'on'"));
    let agent = owner.agent("kids");
    assert!(owner.url.starts_with("https://"));
    agent.ok("ha-ctl list light").prints("light.porch");
    impostor.agent_with(&agent.key).run("ha-ctl list light").exits(6).says("TLS failed");
}

#[test]
fn the_owners_certificate_is_checked_like_any_other() {
    let home = Home::with_house(demo_house::House::for_tests());
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    home.write("cert.pem", &made.cert.pem());
    home.write("key.pem", &made.signing_key.serialize_pem());
    let owner = Owner::of(home, "certificate = '~/cert.pem'\nprivate_key = '~/key.pem'");
    let agent = owner.agent("kids");
    agent.run("ha-ctl list light").exits(6).says("TLS failed");
    super::finish("", agent.command("ha-ctl list light").env("SSL_CERT_FILE", owner.home.path("cert.pem"))).exits(0);
}

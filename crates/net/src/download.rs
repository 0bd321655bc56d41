//! Public files that are too large to hold in memory.

use std::io::Read;
use std::time::Duration;

use super::{Client, Endpoint, Url};
use kit::{Kind, Result};

const MOST_REDIRECTS: usize = 8;
/// A download may take any time, but may not stand still for longer than this.
const STALL: Duration = Duration::from_secs(60);

/// The body at `address`, to be read as it comes. No credentials are sent, so redirects are followed.
pub fn download(service: &'static str, address: &str) -> Result<impl Read + use<>> {
    let mut next = address.to_owned();
    for _ in 0..=MOST_REDIRECTS {
        let host = next.find("://").map_or(0, |at| at + 3);
        let (origin, path) = next.split_at(next[host..].find('/').map_or(next.len(), |at| host + at));
        let (reply, body) =
            Client::new(Endpoint { timeout: STALL, ..Endpoint::new(service, Url::parse(origin)?) }).open(path)?;
        next = match (reply.status, reply.header("location")) {
            (200, _) => return Ok(body),
            (300..400, Some(path)) if path.starts_with('/') => format!("{origin}{path}"),
            (300..400, Some(elsewhere)) => elsewhere.to_owned(),
            (status, _) => return Err(Kind::Unreachable.error(format!("{service} answered {status} for {address}"))),
        };
    }
    Err(Kind::Unreachable.error(format!("{service} redirects {address} without end")))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn redirects_are_followed_but_not_forever() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let absolute = format!("302 Found\r\nlocation: {origin}/c?signed=a%2Fb");
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let head = match request[0].split(' ').nth(1).unwrap() {
                    "/a" => "307 Moved\r\nlocation: /b",
                    "/b" => &absolute,
                    "/c?signed=a%2Fb" => "200 OK",
                    "/loop" => "302 Found\r\nlocation: /loop",
                    _ => "404 Not Found",
                };
                stream.write_all(format!("HTTP/1.1 {head}\r\ncontent-length: 4\r\n\r\nbody").as_bytes()).unwrap();
            }
        });
        let get = |path| download("the hub", &format!("{origin}{path}")).map(std::io::read_to_string);
        assert_eq!(get("/a").unwrap().unwrap(), "body");
        assert!(get("/loop").unwrap_err().message.contains("without end"));
        assert!(get("/gone").unwrap_err().message.contains("404"));
    }
}

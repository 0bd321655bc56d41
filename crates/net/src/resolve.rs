//! Host names to addresses.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;

use crate::deadline::time_left;

pub const HINT: &str = "check the name, or use the IP address: .local names need mDNS, which most containers lack";

/// The addresses of a host, IPv4 first: home networks hand out IPv6 addresses that lead nowhere.
pub fn addresses(host: &str, port: u16, deadline: Instant) -> io::Result<Vec<SocketAddr>> {
    let mut found = match host.parse::<IpAddr>() {
        Ok(address) => vec![address],
        Err(_) if host == "localhost" => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        Err(_) => {
            // The system's resolver takes no deadline.
            let (answer, answered) = mpsc::channel();
            let host = host.to_owned();
            std::thread::spawn(move || answer.send(look_up(&host)));
            answered.recv_timeout(time_left(deadline)?).map_err(|_| io::ErrorKind::TimedOut)??
        }
    };
    found.sort_by_key(IpAddr::is_ipv6);
    found.dedup();
    if found.is_empty() {
        return Err(io::Error::other("no such host"));
    }
    Ok(found.into_iter().map(|address| SocketAddr::new(address, port)).collect())
}

/// A static Linux binary cannot load the system's name services, mDNS among them, so `getent` asks for it.
fn look_up(host: &str) -> io::Result<Vec<IpAddr>> {
    if cfg!(target_os = "linux")
        && let Ok(output) = Command::new("getent").args(["ahosts", host]).stdin(Stdio::null()).output()
    {
        let listing = String::from_utf8_lossy(&output.stdout);
        return Ok(listing.lines().filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect());
    }
    Ok((host, 0).to_socket_addrs()?.map(|address| address.ip()).collect())
}

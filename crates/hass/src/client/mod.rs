//! The two ways to the server. Each can read freely, and writes only with a [`Permit`](crate::guard::Permit).

mod events;
mod login;
mod presses;
mod query;
mod rest;
mod socket;

pub(crate) use events::Event;
use kit::{Cause, Error, Kind};
use net::Endpoint;
pub use presses::{Press, Presses};
pub(crate) use query::Query;
pub use query::Read;
pub(crate) use rest::{Definition, Rest};
pub(crate) use socket::{Frame, Rejection, Socket};

use crate::config::{TOKEN_HINT, path_hint};

pub(crate) fn refused_token(endpoint: &Endpoint) -> Error {
    Kind::Unreachable
        .error(format!("Home Assistant at {} refused the token", endpoint.url))
        .hint(TOKEN_HINT)
        .caused_by(Cause::LoginRefused)
}

/// The error for an answer that no Home Assistant would give.
fn not_home_assistant(endpoint: &Endpoint, sign: impl std::fmt::Display) -> Error {
    let usual = "the address is the one in your browser, up to the port, such as http://192.168.1.10:8123";
    Kind::Unreachable
        .error(format!("{} does not answer like Home Assistant: {sign}", endpoint.url))
        .hint(path_hint(&endpoint.url).unwrap_or_else(|| usual.into()))
}

/// The error for an HTTP status that ends a command.
fn bad_status(endpoint: &Endpoint, status: u16, location: Option<&str>) -> Error {
    match status {
        300..=399 => {
            let elsewhere = location.and_then(|location| location.split('?').next()).unwrap_or("elsewhere");
            let hint = "the token never follows a redirect: set the final address with `ha-ctl config init --force`";
            endpoint
                .unreachable(format_args!("it redirects to {elsewhere}"))
                .hint(path_hint(&endpoint.url).unwrap_or_else(|| hint.into()))
        }
        401 => refused_token(endpoint),
        403 => endpoint
            .unreachable("it forbids this machine (HTTP 403)")
            .hint("look for its address in ip_bans.yaml")
            .caused_by(Cause::LoginRefused),
        502..=504 => {
            endpoint.unreachable(format_args!("HTTP {status}")).hint("it may be restarting; try again shortly")
        }
        _ => not_home_assistant(endpoint, format_args!("HTTP {status}")),
    }
}

//! Whether keys and approval really keep an agent from opening a door.

use std::net::TcpStream;
use std::time::Duration;

use access::Caller;
use command::Context;
use command::approval::ApprovalSettings;
use command::policy::caller_of_key;
use hass::config::Server;
use kit::Result;
use kit::keys::KeyStore;
use kit::text::some_of;
use serde_json::json;
use server::listener::ListenAddress;
use server::listener::client::KeyedClient;

use super::check::{Check, Status};
use crate::setup::connect;

const BOUNDARY: &str = "boundary";
const APPROVAL: &str = "approval";
const APART: &str = "run the agent as another user or in a container, with only HOMEAI_URL and HOMEAI_KEY";

/// On the daemon's machine.
pub fn examine(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?.clone();
    let keys: Vec<_> = KeyStore::of(&context.env).list()?.into_iter().map(|key| key.name).collect();
    let (address, approval) = (ListenAddress::load(&settings)?, ApprovalSettings::load(&settings)?);
    let mut checks = routes(&approval, !keys.is_empty(), context)?;
    if keys.is_empty() {
        let detail = "there is none, as no agent has a key: an agent that has the token can open doors by itself";
        let status = if approval.has_route() { Status::Warning } else { Status::Ok };
        checks.push(status.of(BOUNDARY, detail).remedy("to make one, run `homeai key add NAME`"));
        return Ok(checks);
    }
    checks.push(listener(address));
    checks.extend(voice(&keys, context)?);
    checks.push(match &connect::files_with_key(&context.env)?[..] {
        [] => {
            let names = some_of(&keys, 6);
            let detail =
                format!("it holds for each agent that has only its key ({names}) and cannot read this user's files");
            Status::Ok.of(BOUNDARY, detail).remedy("to check that, run `homeai doctor` where the agent runs")
        }
        [file, ..] => {
            let detail = format!(
                "it does not hold for the agent of {}, which runs as this user and can read the token",
                file.display()
            );
            Status::Warning.of(BOUNDARY, detail).remedy(APART)
        }
    });
    Ok(checks)
}

/// Where an agent with a key runs.
pub fn examine_agent(client: &KeyedClient, context: &mut Context) -> Vec<Check> {
    let key = match client.mcp(&json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}), &[]) {
        Ok(_) => Status::Ok.of("key", format!("the daemon at {} accepts it", client.url())),
        Err(error) => Status::Fault.of("key", error.message).remedy(error.hint.unwrap_or_default()),
    };
    let has_token = context.settings().and_then(Server::load).is_ok_and(|server| server.token.is_some());
    let reads_daemons_files = KeyStore::of(&context.env).name_of(client.key()).is_ok_and(|name| name.is_some());
    let boundary = match (has_token, reads_daemons_files) {
        (true, _) => {
            Status::Fault.of(BOUNDARY, "it does not hold: Home Assistant's token can be read here").remedy(APART)
        }
        (_, true) => Status::Fault.of(BOUNDARY, "it does not hold: the daemon's files can be read here").remedy(APART),
        _ => Status::Ok.of(
            BOUNDARY,
            "it holds as far as can be seen: neither a token nor the daemon's data is in its usual place here",
        ),
    };
    vec![key, boundary]
}

fn listener(address: Option<ListenAddress>) -> Check {
    let Some(address) = address else {
        let check = Status::Fault.of("listener", "there are keys, but nowhere to use them");
        return check.remedy("set `listen = \"127.0.0.1:8090\"` under [daemon]");
    };
    let mut socket = address.socket;
    if socket.ip().is_unspecified() {
        socket.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
    }
    if TcpStream::connect_timeout(&socket, Duration::from_secs(2)).is_err() {
        let check = Status::Fault.of("listener", format!("nothing listens at {}", address.url()));
        return check.remedy("run `homeai daemon install`; if the daemon runs, its log has the reason");
    }
    Status::Ok.of("listener", format!("keys work at {}", address.url()))
}

fn routes(approval: &ApprovalSettings, has_keys: bool, context: &mut Context) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    if has_keys && !approval.has_route() {
        let check = Status::Warning.of(APPROVAL, "no phone is set up, so requests can be answered only in a terminal");
        checks.push(check.remedy("homeai approvals test"));
    }
    if approval.ntfy.is_some() {
        checks.push(if approval.ntfy_token.is_some() && approval.ntfy_button_token.is_some() {
            Status::Ok.of(APPROVAL, "requests go to ntfy, where whoever can read the topic can approve")
        } else {
            let check =
                Status::Warning.of(APPROVAL, "the ntfy topic seems to be open, so whoever learns its name can approve");
            check.remedy("close it on the server, and set ntfy_token and ntfy_button_token under [approval]")
        });
    }
    if !has_keys && approval.phones.is_empty() {
        return Ok(checks);
    }
    let (own, users) = context.with_facts(|facts| {
        let users: Vec<_> = approval.phones.iter().map(|phone| (phone, facts.user_of_phone(phone))).collect();
        Ok((facts.user().cloned().unwrap_or_default(), users))
    })?;
    if !own.is_admin {
        let status = if approval.phones.is_empty() { Status::Warning } else { Status::Fault };
        let detail =
            "the token is not an admin's, so the guard misses some automations, and no phone's answer can be heard";
        checks.push(status.of(APPROVAL, detail).remedy("give homeai an admin user of its own"));
    }
    checks.extend(users.into_iter().map(|(phone, user)| match user {
        Ok(user) if user.id == own.id => {
            let detail = format!(
                "{} approves on {phone} and also owns the daemon's token, so that token can pass for the approver",
                user.name
            );
            Status::Warning.of(APPROVAL, detail).remedy("give homeai an admin user of its own that is no approver")
        }
        Ok(user) => Status::Ok.of(APPROVAL, format!("{} approves on {phone}", user.name)),
        Err(error) => {
            let remedy = error
                .hint
                .unwrap_or_else(|| "correct `phones` under [approval]; `ha-ctl services notify` lists them".into());
            Status::Fault.of(APPROVAL, error.message).remedy(remedy)
        }
    }));
    Ok(checks)
}

/// A speaker can say "unlock the door" to a voice assistant, which asks nobody.
fn voice(keys: &[String], context: &mut Context) -> Result<Option<Check>> {
    let mut speakers = Vec::new();
    for key in keys {
        let caller = caller_of_key(context.settings()?, key, &Caller::default())?;
        let has_player =
            |context: &mut Context| context.with_facts(|facts| Ok(!facts.states(&["media_player"]).is_empty()));
        if context.as_caller(caller, has_player)? {
            speakers.push(key);
        }
    }
    if speakers.is_empty() {
        return Ok(None);
    }
    let detail =
        format!("{} can use a speaker, and another voice assistant within earshot would obey it", some_of(speakers, 6));
    let remedy = "let no voice assistant open a door, or leave the players out of `entities` in the key's table";
    Ok(Some(Status::Warning.of(BOUNDARY, detail).remedy(remedy)))
}

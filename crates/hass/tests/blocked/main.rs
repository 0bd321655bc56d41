//! No request in a made-up house moves a blocked entity. The demo house carries out all that the guard lets
//! through, so its states are the judge, and they share no code with the guard.

#![allow(clippy::unwrap_used, clippy::panic, missing_docs)]
#![allow(clippy::disallowed_methods, reason = "a test is an entry point")]

mod maker;

use std::time::Duration;

use access::Consent;
use demo_house::Server;
use hass::request::{self, Params};
use hass::write::{Options, Wait};
use hass::{Facts, House, State};
use kit::Kind;
use kit::env::Env;
use kit::settings::{OWN_FILE, Settings};
use maker::{Maker, Request};
use serde_json::json;

const HOUSES: u64 = 32;
const REQUESTS: usize = 12;

/// A client of `server` that never moves `blocked`, and confirms everything else.
fn client(server: &Server, token: &str, blocked: &[&str]) -> House {
    let home = tempfile::tempdir().unwrap();
    let text = format!("[safety]\nblocked_entities = {blocked:?}\n[logging]\nenabled = false");
    std::fs::create_dir_all(home.path().join(OWN_FILE).parent().unwrap()).unwrap();
    std::fs::write(home.path().join(OWN_FILE), text).unwrap();
    let env = Env::at(home.path()).with("HA_URL", server.url()).with("HA_TOKEN", token);
    House::new(&Settings::load(env).unwrap()).unwrap()
}

/// Sends a request, and returns whether it was blocked.
fn is_blocked(house: &mut House, (service, data): &Request) -> bool {
    let options = Options { consent: Consent::Force, wait: Wait::No, ..Options::default() };
    let call = |facts: &Facts| {
        let mut data = data.clone();
        if let Some(entity) = data["device_id"].as_str().and_then(|device| device.strip_prefix("@device:")) {
            data["device_id"] = json!(facts.entry(entity).and_then(|entry| entry.device_id.clone()));
        }
        request::call(facts, service, &Params::json(data))
    };
    house.act(&options, call, |_, _| Ok(())).is_err_and(|error| error.kind == Kind::Blocked)
}

/// The states of `entities` once the house is at rest. Automations that set each other off may never let it be.
fn at_rest(house: &mut House, entities: &[&str]) -> Vec<State> {
    let mut look = || house.with_facts(|facts| Ok(facts.states(&[]).into_iter().cloned().collect::<Vec<_>>())).unwrap();
    let mut states = look();
    for _ in 0..10 {
        let before = std::mem::replace(&mut states, look());
        if before == states && states.iter().all(|state| state.number("current").unwrap_or_default() == 0.0) {
            break;
        }
    }
    states.retain(|state| entities.contains(&state.entity_id.as_str()));
    states
}

/// `HOUSES=1000 cargo test -p hass --test blocked` searches further.
#[test]
fn no_request_moves_a_blocked_entity() {
    let (mut let_through, mut prevented) = (0, 0);
    for seed in 0..std::env::var("HOUSES").map_or(HOUSES, |houses| houses.parse().unwrap()) {
        let mut maker = Maker::new(seed);
        let (plan, blocked) = (maker.house(), [maker.device(), maker.device()]);
        let house = demo_house::House::from_json(&plan.to_string()).unwrap().with_device_delay(Duration::ZERO);
        let server = Server::start(house).unwrap();
        let token = if seed % 4 == 3 { server.user_token() } else { server.admin_token() };
        let (mut guarded, mut free) = (client(&server, token, &blocked), client(&server, server.admin_token(), &[]));

        let (mut refused, mut sent) = (Vec::new(), Vec::new());
        let before = at_rest(&mut free, &blocked);
        for request in std::iter::repeat_with(|| maker.request()).take(REQUESTS) {
            if is_blocked(&mut guarded, &request) {
                refused.push(request);
                continue;
            }
            sent.push(request);
            assert!(at_rest(&mut free, &blocked) == before, "house {seed}: {sent:?} moved {blocked:?} in {plan}");
        }
        let_through += sent.len();
        refused.iter().for_each(|request| assert!(!is_blocked(&mut free, request)));
        prevented += u64::from(at_rest(&mut free, &blocked) != before);
    }
    // Neither a guard that refuses everything nor houses in which nothing moves may pass.
    assert!(let_through > HOUSES as usize * REQUESTS / 3 && prevented > HOUSES / 2, "{let_through}, {prevented}");
}

//! The verbs, and the service that each one means in each domain.

use crate::{Service, State};

/// What to do with an entity, whatever its domain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the command of that name")]
pub enum Verb {
    On,
    Off,
    Toggle,
    Open,
    Close,
    Lock,
    Unlock,
    Stop,
}

use Verb::{Close, Lock, Off, On, Open, Stop, Toggle, Unlock};

/// Domains, the verbs that mean a service there, the service, and the feature bits it needs. The first that fits is taken.
#[rustfmt::skip]
const SERVICES: &[(&[&str], &[Verb], &str, u64)] = {
    const PLAIN: &[&str] = &["light", "switch", "input_boolean", "humidifier", "remote", "automation", "script"];
    &[
        (PLAIN, &[On], "turn_on", 0), (PLAIN, &[Off], "turn_off", 0), (PLAIN, &[Toggle], "toggle", 0),
        (&["fan"], &[On], "turn_on", 32), (&["fan"], &[Off], "turn_off", 16), (&["fan"], &[Toggle], "toggle", 48),
        (&["climate"], &[On], "turn_on", 256), (&["climate"], &[Off], "turn_off", 128),
        (&["media_player"], &[On], "turn_on", 128), (&["media_player"], &[Off], "turn_off", 256),
        (&["climate", "media_player"], &[Toggle], "toggle", 384),
        (&["siren", "camera"], &[On], "turn_on", 1), (&["siren"], &[Off], "turn_off", 2), (&["siren"], &[Toggle], "toggle", 3),
        (&["camera"], &[Off], "turn_off", 1),
        (&["water_heater"], &[On], "turn_on", 8), (&["water_heater"], &[Off], "turn_off", 8),
        (&["cover"], &[On, Open], "open_cover", 1), (&["cover"], &[On, Open], "open_cover_tilt", 16),
        (&["cover"], &[Off, Close], "close_cover", 2), (&["cover"], &[Off, Close], "close_cover_tilt", 32),
        (&["cover", "valve"], &[Toggle], "toggle", 3), (&["cover"], &[Toggle], "toggle_cover_tilt", 48),
        (&["valve"], &[On, Open], "open_valve", 1), (&["valve"], &[Off, Close], "close_valve", 2),
        (&["lock"], &[On, Lock], "lock", 0), (&["lock"], &[Off, Unlock], "unlock", 0), (&["lock"], &[Open], "open", 1),
        (&["vacuum"], &[On], "start", 8192), (&["vacuum"], &[Off], "return_to_base", 16), (&["vacuum"], &[Off], "stop", 8),
        (&["lawn_mower"], &[On], "start_mowing", 1), (&["lawn_mower"], &[Off], "dock", 4),
        (&["button", "input_button"], &[On], "press", 0),
        (&["timer"], &[On], "start", 0), (&["timer"], &[Off], "cancel", 0),
        (&["scene"], &[On], "turn_on", 0),
        (&["alarm_control_panel"], &[Off], "alarm_disarm", 0),
        (&["cover"], &[Stop], "stop_cover", 8), (&["cover"], &[Stop], "stop_cover_tilt", 64), (&["valve"], &[Stop], "stop_valve", 8),
        (&["vacuum"], &[Stop], "stop", 8), (&["vacuum"], &[Stop], "pause", 4), (&["lawn_mower"], &[Stop], "pause", 2),
        (&["media_player"], &[Stop], "media_stop", 4096), (&["media_player"], &[Stop], "media_pause", 1),
        (&["script"], &[Stop], "turn_off", 0), (&["timer"], &[Stop], "cancel", 0),
    ]
};

impl Verb {
    /// The service that does this to an entity. An unavailable one gets its domain's first, to fail as unavailable.
    pub fn service(self, state: &State) -> Option<Service> {
        let fits = |(domains, verbs, _, bits): &&(&[&str], &[Self], &str, u64)| {
            domains.contains(&state.domain())
                && verbs.contains(&self)
                && (state.supports(*bits) || !state.is_available())
        };
        SERVICES.iter().find(fits).map(|(_, _, name, _)| Service::new(state.domain(), name))
    }

    /// The domains in which this means something.
    pub fn domains(self) -> Vec<&'static str> {
        let rows = SERVICES.iter().filter(|(_, verbs, ..)| verbs.contains(&self));
        let mut domains: Vec<_> = rows.flat_map(|(domains, ..)| domains.iter().copied()).chain(["group"]).collect();
        domains.sort_unstable();
        domains.dedup();
        domains
    }

    pub(super) fn is_power(self) -> bool {
        matches!(self, On | Off | Toggle)
    }

    /// The name of its command.
    pub fn word(self) -> &'static str {
        match self {
            On => "on",
            Off => "off",
            Toggle => "toggle",
            Open => "open",
            Close => "close",
            Lock => "lock",
            Unlock => "unlock",
            Stop => "stop",
        }
    }
}

pub(super) fn what_it_takes(state: &State) -> String {
    let mode = [(2, "away"), (1, "home"), (4, "night")].into_iter().find(|(bit, _)| state.supports(*bit));
    if let Some((_, mode)) = mode.filter(|_| state.domain() == "alarm_control_panel") {
        let code = if state.text("code_format").is_some() { " code=CODE" } else { "" };
        let arm = format!("ha-ctl call alarm_control_panel.alarm_arm_{mode} entity_id={}{code}", state.entity_id);
        return format!("`off` disarms it; to arm it, run: {arm}");
    }
    let able =
        [Lock, Unlock, Open, Close, On, Off, Toggle, Stop].into_iter().filter(|verb| verb.service(state).is_some());
    let able: Vec<_> = able.map(Verb::word).collect();
    let services = format!("`ha-ctl services {}` lists what `ha-ctl call` can do", state.domain());
    if able.is_empty() { services } else { format!("it takes {}; {services}", able.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_starts_and_is_cancelled() {
        let timer = State::sample("timer.tea", "idle", serde_json::Value::Null);
        let service = |verb: Verb| verb.service(&timer).unwrap().to_string();
        assert_eq!([On, Off, Stop].map(service), ["timer.start", "timer.cancel", "timer.cancel"]);
    }
}

//! Whether a run would have been refused because earlier ones were still going.

use hass::guard::outline::each;
use hass::{Facts, Service};
use serde_json::Value;

use crate::durations::{number, seconds};

/// What a run takes besides its delays, in seconds. Devices are taken to answer at once.
const OVERHEAD: f64 = 0.03;
/// How many scripts deep a run's length is followed.
const DEEPEST: usize = 4;

/// The shortest and the longest time that some steps take, in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Length {
    least: f64,
    most: f64,
    /// Whether they may end the run early.
    may_stop: bool,
}

const ENDLESS: Length = Length { least: 0.0, most: f64::INFINITY, may_stop: true };

impl Length {
    /// The length of a list of steps. `facts` show the scripts that they wait for.
    pub fn of(facts: &Facts, steps: &[Value], depth: usize) -> Self {
        let mut total = Self::default();
        for step in steps.iter().filter(|step| step["enabled"] != false) {
            let own = Self::of_step(facts, step, depth);
            let is_certain = !total.may_stop && step.get("enabled").is_none_or(|enabled| enabled == true);
            total.least += if is_certain { own.least } else { 0.0 };
            total.most += own.most;
            total.may_stop |= own.may_stop;
        }
        total
    }

    fn of_step(facts: &Facts, step: &Value, depth: usize) -> Self {
        let has = |key: &str| step.get(key).is_some();
        let under = |parent: &Value, key: &str| Self::of(facts, each(parent, &[key]), depth);
        let either = |a: Self, b: Self| Self {
            least: a.least.min(b.least),
            most: a.most.max(b.most),
            may_stop: a.may_stop || b.may_stop,
        };
        let action = ["action", "service"].into_iter().find_map(|key| step[key].as_str());
        if let Value::Array(steps) = step {
            Self::of(facts, steps, depth)
        } else if let Some(action) = action {
            Self::of_call(facts, action, depth)
        } else if has("delay") {
            seconds(&step["delay"]).map_or(ENDLESS, |time| Self { least: time, most: time, may_stop: false })
        } else if has("wait_template") || has("wait_for_trigger") {
            Self { most: seconds(&step["timeout"]).unwrap_or(f64::INFINITY), ..ENDLESS }
        } else if has("if") {
            either(under(step, "then"), under(step, "else"))
        } else if has("choose") {
            each(step, &["choose"]).iter().map(|option| under(option, "sequence")).fold(under(step, "default"), either)
        } else if has("parallel") {
            let branches = each(step, &["parallel"]).iter().map(|branch| Self::of_step(facts, branch, depth));
            branches.fold(Self::default(), either)
        } else if has("repeat") {
            let body = under(&step["repeat"], "sequence");
            match number(&step["repeat"]["count"]).filter(|count| *count > 0.0) {
                Some(count) if !body.may_stop => Self { least: body.least * count, most: body.most * count, ..body },
                _ if body.most > 0.0 => ENDLESS,
                _ => body,
            }
        } else if has("sequence") {
            under(step, "sequence")
        } else {
            Self { may_stop: ["condition", "and", "or", "not", "stop"].into_iter().any(has), ..Self::default() }
        }
    }

    /// `script.NAME` waits for the script's end.
    fn of_call(facts: &Facts, action: &str, depth: usize) -> Self {
        let Some(service) = Service::parse(action) else {
            return if action.contains("script") { ENDLESS } else { Self::default() };
        };
        if !service.is_script() {
            return Self::default();
        }
        match facts.loaded_config(action).filter(|_| depth < DEEPEST) {
            // A script that is running already may return at once.
            Some(config) => Self { most: Self::of(facts, each(config, &["sequence"]), depth + 1).most, ..ENDLESS },
            None => ENDLESS,
        }
    }
}

/// The runs that may be under way.
pub(super) struct Runs {
    length: Length,
    /// How many may be under way at once.
    capacity: usize,
    is_queued: bool,
    /// For each, until when it runs for certain, and until when it may.
    ends: Vec<(f64, f64)>,
}

impl Runs {
    pub fn new(config: &Value, length: Length) -> Self {
        let capacity = match config["mode"].as_str().unwrap_or("single") {
            "single" => 1,
            "restart" => usize::MAX,
            _ => number(&config["max"]).map_or(10, |max| max as usize),
        };
        Self { length, capacity, is_queued: config["mode"] == "queued", ends: Vec::new() }
    }

    /// Whether there is room for a run that begins between these times; `None` if that cannot be told.
    pub fn has_room(&mut self, (early, late): (f64, f64)) -> Option<bool> {
        self.ends.retain(|(_, may_end)| *may_end >= early);
        if self.ends.len() < self.capacity {
            return Some(true);
        }
        (self.ends.iter().filter(|(ends, _)| *ends > late).count() >= self.capacity).then_some(false)
    }

    /// Adds a run that begins between these times, or that only may have begun.
    pub fn add(&mut self, (early, late): (f64, f64), is_certain: bool) {
        if self.capacity == usize::MAX {
            return;
        }
        let waits = self.ends.iter().filter(|_| self.is_queued);
        let (early, late) = waits.fold((early, late), |(early, late), ends| (early.max(ends.0), late.max(ends.1)));
        let ends = if is_certain { early + self.length.least } else { 0.0 };
        self.ends.push((ends, late + self.length.most + OVERHEAD));
        // Runs that may never end would pile up, and more than fill the room in any case.
        if !is_certain && self.ends.len() > self.capacity + 100 {
            self.ends.remove(self.capacity);
        }
    }
}

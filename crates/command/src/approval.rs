//! Who has to ask the owner before opening something, and what the owner is asked about.

use std::time::Duration;

use hass::guard::Plan;
use kit::secret::Secret;
use kit::settings::Settings;
use kit::{Kind, Result};
use net::Url;

use crate::context::{Context, Draft};

const LONGEST_EXPIRY: Duration = Duration::from_secs(24 * 3600);

kit::settings_table! {
    /// Where the owner is asked before an agent opens something. See [Keys and approval](../guide/keys.md).
    #[derive(Clone, PartialEq)]
    pub struct ApprovalSettings in "approval" {
        /// The phones with the Companion app, each by its notify service, such as `"mobile_app_pixel"`.
        pub phones: Vec<String>,
        /// The address of an ntfy topic, such as `"https://ntfy.example.org/home"`. Answers go to the topic whose name
        /// ends in `-answers`.
        pub ntfy: Option<String>,
        /// The daemon's token for ntfy. Its user writes to the topic, and reads the answers.
        pub ntfy_token: Option<Secret>,
        /// The token that the buttons send. Its user should be able only to write answers.
        pub ntfy_button_token: Option<Secret>,
        /// How long a request can be answered, up to a day.
        #[serde(deserialize_with = "kit::text::duration")]
        pub expires: Duration = Duration::from_secs(300),
    }
}

impl ApprovalSettings {
    /// Reads and checks the table.
    pub fn load(settings: &Settings) -> Result<Self> {
        let mut table: Self = settings.get()?;
        if table.expires.is_zero() || table.expires > LONGEST_EXPIRY {
            return Err(Kind::Usage.error("[approval] expires must be more than 0 and at most 24h"));
        }
        for phone in &mut table.phones {
            *phone = phone.trim().trim_start_matches("notify.").to_lowercase();
            if !phone.starts_with("mobile_app_") || !hass::id::is_slug(phone) {
                let error = Kind::Usage.error(format!("[approval] phones: {phone:?} is no name like mobile_app_pixel"));
                return Err(error.hint("`ha-ctl services notify` lists the phones"));
            }
        }
        table.ntfy_topic()?;
        Ok(table)
    }

    /// The ntfy server and the topic on it, if they are set.
    pub fn ntfy_topic(&self) -> Result<Option<(Url, String)>> {
        let Some(address) = &self.ntfy else { return Ok(None) };
        let (server, topic) = address.trim().trim_end_matches('/').rsplit_once('/').unwrap_or_default();
        let is_topic =
            (1..=56).contains(&topic.len()) && topic.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        match Url::parse(server) {
            Ok(url) if is_topic && server.contains("://") => Ok(Some((url, topic.to_owned()))),
            _ => {
                Err(Kind::Usage.error("[approval] ntfy must be a topic's address, like https://ntfy.example.org/home"))
            }
        }
    }

    /// Whether a request can reach a phone.
    pub fn has_route(&self) -> bool {
        !self.phones.is_empty() || self.ntfy.is_some()
    }
}

impl Context {
    /// Whether the caller's own confirmation is not enough to open something.
    pub fn needs_owner(&mut self) -> Result<bool> {
        let caller = self.caller();
        Ok(caller.key().is_some() || caller.is_agent() && ApprovalSettings::load(self.settings()?)?.has_route())
    }

    /// Runs `check`, and collects the plans that it makes.
    pub fn draft<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, Draft) {
        let outer = self.draft.replace(Draft::default());
        let outcome = check(self);
        let draft = std::mem::replace(&mut self.draft, outer).unwrap_or_default();
        if let Some(outer) = &mut self.draft {
            outer.plans.extend(draft.plans.iter().cloned());
            outer.steps.extend(draft.steps.iter().cloned());
            outer.refusal = outer.refusal.take().or(draft.refusal.clone());
        }
        (outcome, draft)
    }

    /// Adds a routine's step to the draft, so that an approval ends when the routine is edited.
    pub fn draft_step(&mut self, step: String) {
        if let Some(draft) = &mut self.draft {
            draft.steps.push(step);
        }
    }

    pub(crate) fn draft_plan(&mut self, plan: &Plan, needs_owner: bool) {
        let Some(draft) = &mut self.draft else { return };
        draft.plans.push(plan.clone());
        if needs_owner && draft.refusal.is_none() {
            draft.refusal = plan.require_approval(self.approved.as_ref(), self.env.now()).err();
        }
    }
}

impl Draft {
    /// A hash that changes with anything that would be done.
    pub fn fingerprint(&self) -> String {
        let plans: Vec<_> = self.plans.iter().map(Plan::fingerprint).collect();
        kit::secret::sha256(serde_json::json!([plans, self.steps]).to_string().as_bytes())
    }
}

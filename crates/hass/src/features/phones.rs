//! The phones that have the Companion app, and whose they are.

use std::collections::BTreeSet;

use kit::{Kind, Result};
use language::names::fold;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::client::Read;
use crate::registry::Entry;
use crate::write::Options;
use crate::{Call, Facts, House, Intent, Service};

pub use crate::client::{Press, Presses};

const PREFIX: &str = "mobile_app_";

/// The person who has registered a phone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PhoneUser {
    /// The id that the phone's events carry.
    pub id: String,
    /// The person's name.
    pub name: String,
}

#[derive(Deserialize)]
struct Registration {
    entry_id: String,
    title: String,
}

impl Facts {
    /// The notify service of each phone, such as `mobile_app_pixel`.
    pub fn phones(&self) -> Vec<String> {
        let services = self.services().into_iter().flat_map(|services| services.all());
        services.filter(|it| it.domain == "notify" && it.name.starts_with(PREFIX)).map(|it| it.name).collect()
    }

    /// Whose phone gets what is sent to the notify service `phone`. It fails if that is in any doubt, because anyone
    /// with a token can register or rename a phone so that it takes the service over.
    pub fn user_of_phone(&self, phone: &str) -> Result<PhoneUser> {
        self.require_current();
        let registrations = self.ask::<Vec<Registration>>(Read::ConfigEntries.with(json!({"domain": "mobile_app"})));
        let is_tracker =
            |entry: &&Entry| entry.platform == "mobile_app" && entry.entity_id.starts_with("device_tracker.");
        let trackers: Vec<_> = self.registry().iter().filter(is_tracker).collect();
        let (people, phones, _) = (self.states(&["person"]), self.phones(), self.devices());
        self.complete()?;
        if !phones.iter().any(|known| known == phone) {
            return Err(Kind::NotFound.error(format!("there is no phone {phone}")).candidates(phones));
        }

        // The server's slug drops or spells out punctuation, so only letters and digits are compared.
        let letters = |name: &str| fold(name).replace(|c: char| !c.is_alphanumeric(), "");
        let has_name = |name: &str| letters(name) == letters(phone.strip_prefix(PREFIX).unwrap_or(phone));
        // A registration keeps its first name as its title, and its device has the current one.
        let by_title = registrations.into_iter().flatten().filter(|it| has_name(&it.title)).map(|it| &it.entry_id);
        let is_named = |entry: &&&Entry| self.device_of(entry).and_then(|it| it.name.as_deref()).is_some_and(has_name);
        let by_device = trackers.iter().filter(is_named).filter_map(|entry| entry.config_entry_id.as_ref());
        let claims: BTreeSet<_> = by_title.chain(by_device).collect();

        let is_its = |id: &str| {
            trackers
                .iter()
                .any(|it| it.entity_id == id && it.config_entry_id.as_ref().is_some_and(|id| claims.contains(id)))
        };
        let users: Vec<_> = people.iter().filter(|person| person.list("device_trackers").any(is_its)).collect();
        if claims.len() > 1 || users.len() > 1 {
            let error = Kind::Blocked.error(format!("more than one phone or person has the name {phone}"));
            return Err(error.hint("delete the wrong one under Settings > Devices & services > Mobile App"));
        }
        let user =
            users.first().and_then(|it| Some(PhoneUser { id: it.text("user_id")?.into(), name: it.name().into() }));
        user.ok_or_else(|| {
            let error = Kind::Failed.error(format!("{phone} belongs to no person with a login"));
            error.hint("under Settings > People, add the phone to the devices of the person who logs in with it")
        })
    }
}

impl House {
    /// Sends `notification` to a phone. It is not logged, as its buttons are secret. The server's own error is not
    /// passed on either, as it may hold the phone's webhook id.
    pub fn send_to_phone(&mut self, phone: &str, notification: &Map<String, Value>) -> Result<()> {
        let call = Call::new(Service::new("notify", phone), notification.clone());
        let log = self.log.path.take();
        let request = |_: &Facts| Ok(Intent { is_announcement: true, ..call.clone().into() });
        let sent = self.act(&Options::default(), request, |_, _| Ok(()));
        self.log.path = log;
        match sent?.failure() {
            Some(error) if error.kind != Kind::Unconfirmed => Err(Kind::Failed.error(format!("{phone} is offline"))),
            _ => Ok(()),
        }
    }
}

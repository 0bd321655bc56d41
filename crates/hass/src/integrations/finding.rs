//! The kinds of row in the table.

use crate::id;
use crate::registry::Entry;

/// Something that an integration does, and that a state or a service description does not show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    /// Opening and closing send the same pulse.
    OnePulse,
    /// It shows `opening` or `closing` as soon as it is asked, without word from the device.
    AssumesMotion,
    /// It shows the requested state without word from the device, and does not set `assumed_state`.
    AssumesResult,
    /// It reports nothing until a transition has ended.
    ReportsAfterFade,
    /// It answers an announcement only when the speech has ended.
    AnswersAfterSpeech,
    /// Its slats are open at a tilt of 50, and closed at both ends.
    OpenAtHalfTilt,
    /// It rounds the volume to the nearest of this many steps.
    VolumeSteps(u8),
    /// It applies a set point to the mode that is named in the same call, and otherwise to the mode it last saw.
    TakesModeWithSetPoint,
    /// It ignores a mode that is named in the same call as a set point.
    IgnoresModeWithSetPoint,
    /// It opens a gate or door.
    OpensEntrance,
    /// It opens no entrance, whatever its name or a wider finding says.
    NoEntrance,
    /// It takes a zone of an alarm, or a lock's own locking, out of service.
    WeakensProtection,
    /// It sends any radio code that it has learnt or is given.
    SendsRadioCodes,
    /// It is a helper that drives the switch in this field of its options.
    DrivesSwitch(&'static str),
    /// It is a scene for the entities of this other integration.
    SetsEntitiesOf(&'static str),
    /// The integration's own services move only entities of this domain.
    ServicesStayInDomain,
}

/// One finding about an integration.
#[derive(Debug)]
pub struct Quirk {
    /// The integration, as the entity registry names it.
    pub platform: &'static str,
    /// The domain of the entities concerned.
    pub domain: &'static str,
    /// Their translation key, if the finding does not hold for the whole domain.
    pub translation_key: Option<&'static str>,
    /// What they do.
    pub behaviour: Behaviour,
    /// The file that shows it, under `homeassistant/components/`.
    pub source: &'static str,
}

impl Quirk {
    pub(super) fn concerns(&self, entry: &Entry) -> bool {
        self.platform == entry.platform
            && self.domain == id::domain(&entry.entity_id)
            && self.translation_key.is_none_or(|key| entry.translation_key.as_deref() == Some(key))
    }
}

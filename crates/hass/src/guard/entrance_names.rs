//! Whether a name says that a switch or button opens a gate or door. This is the last resort, for relays of which
//! the registries tell nothing.

use language::names::fold;

/// Words for a gate or a garage door, in the languages that Home Assistant is most used in.
const GATES: &str = "gate gates barrier garagedoor tor hoftor garagentor einfahrtstor schiebetor rolltor gartentor \
    schranke portail portillon porton portao cancello cancela verja poort garagepoort garagedeur hek schuifhek brama \
    furtka grind garageport vrata kapu carport ворота калитка шлагбаум";
const DOORS: &str = "door doors tur tuer haustur haustuer porte puerta porta portone deur \
    voordeur drzwi dorr";
const GARAGES: &str = "garage garaje garagem garaz";
/// Words that open something, whatever else the name says.
const OPENERS: &str = "unlock unlatch maglock turoffner tueroeffner tursummer toroffner deuropener abrepuertas apriporta \
    elektrozaczep";
const OPENING: &str = "open opener opening close release strike buzz buzzer buzzin latch lock trigger pulse \
    toggle offnen oeffnen auf summer impuls ouvrir ouverture gache abrir apertura apri openen otworz oppna";
/// These are sought within the name, as Chinese and Japanese have no spaces.
const PHRASES: [&str; 5] = ["electric strike", "车库门", "開門", "开门", "大门"];
const RELAYS: &str = "relay relais rele";
/// Words that say nothing of what a thing is for.
const FILLERS: &str = "switch button control controller remote motor output channel ch l left right main side big \
    small large shelly sonoff plus mini pro up down";
/// Words that give a thing at a gate or door another purpose.
const OTHER_PURPOSES: &str = "light lights lighting lamp lamps lantern led leds floodlight spotlight licht lampe \
    lumiere luz luce verlichting camera cam motion detect detection record recording recordings snapshot snapshots \
    chime bell doorbell sound volume beep beeper audio announcement announcements notification notifications alert \
    alerts reminder fan heater heating climate defrost outlet socket charge charging charger wake honk horn flash \
    identify ping refresh sync sprinkler sprinklers watering irrigation fountain";
/// Things whose door is no entrance.
const OTHER_DOORS: &str = "oven microwave dishwasher washer washing dryer fridge refrigerator freezer cabinet cupboard \
    pet cat dog coop chicken baby noise";
const WINDOW_COVERS: &str = "window shutter shutters blind blinds shade curtain fenster rollladen rollo volet persiana";

struct Words(Vec<String>);

impl Words {
    fn of(name: &str) -> Self {
        let folded = fold(name);
        Self(folded.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(Into::into).collect())
    }

    fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| is_in(list, word))
    }

    /// The last word that says anything, which in English is the thing itself: a "gate light" is a light.
    fn head(&self) -> &str {
        self.meaningful().last().map_or("", String::as_str)
    }

    fn meaningful(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|word| word.len() > 1 && !is_in(FILLERS, word))
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(super) fn opens_entrance(name: &str) -> bool {
    let words = Words::of(name);
    if words.has(OTHER_DOORS) || words.has(OTHER_PURPOSES) && !words.0.ends_with(&["open".into(), "door".into()]) {
        return words.has(OPENERS) && words.has(DOORS) && !words.has(OTHER_DOORS);
    }
    let is_worked = words.has(OPENING) || words.has(RELAYS);
    words.has(OPENERS)
        || words.has(GATES)
        || words.has(DOORS) && (is_worked || words.has(GARAGES) || is_in(DOORS, words.head()))
        || words.has(GARAGES) && (is_worked || is_in(GARAGES, words.head()) && words.meaningful().count() == 1)
        || PHRASES.iter().any(|phrase| words.0.join(" ").contains(phrase))
}

/// Whether a cover's name is that of a gate or garage door, and not of the shutter on a window beside it.
pub(super) fn is_gate_or_garage(name: &str) -> bool {
    let words = Words::of(name);
    !words.has(WINDOW_COVERS)
        && (words.has(GATES)
            || words.has(GARAGES)
            || words.has("driveway")
            || words.has("roller sectional") && words.has(DOORS))
}

pub(super) fn is_relay(name: &str) -> bool {
    Words::of(name).has(RELAYS)
}

/// Whether a name says that the thing is a light, a setting for sound, or the like.
pub(super) fn names_another_purpose(name: &str) -> bool {
    let words = Words::of(name);
    (words.has(OTHER_PURPOSES) || words.has(OTHER_DOORS)) && !words.has(OPENERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_openers() {
        for name in [
            "Driveway Gate",
            "Gate Relay",
            "Open gate",
            "gate_controller_output_1",
            "Garage Door",
            "Garage opener",
            "Garage door left",
            "Front door buzzer",
            "Door strike",
            "Doorbell open door",
            "Doorbell Unlock Door",
            "Lobby Door 2",
            "Garage",
            "Electric strike",
            "Türsummer",
            "Ворота",
            "车库门",
            "Garagentor",
            "Türöffner",
            "Portail entrée",
            "Porte de garage",
        ] {
            assert!(opens_entrance(name), "{name}");
        }
    }

    #[test]
    fn names_of_other_things() {
        for name in [
            "Gate Light",
            "Garage workbench",
            "Garage Heater",
            "Garage door opener light",
            "Front Door Motion Detection",
            "Front door overlay",
            "Zigbee Gateway",
            "Outdoor plug",
            "Oven Open door",
            "Cat door",
            "Relay 1",
            "Monitor",
        ] {
            assert!(!opens_entrance(name), "{name}");
        }
    }
}

//! What people call each kind of entity.

/// A kind of entity. Its members are written `domain` or `domain/device_class`.
pub struct EntityKind {
    /// What it is called, in the singular.
    pub called: &'static [&'static str],
    /// Entities that are of this kind.
    pub surely: &'static [&'static str],
    /// Entities that may be called so when nothing fits better.
    pub possibly: &'static [&'static str],
    /// Domains whose entities are of this kind if their name says so.
    pub by_name: &'static [&'static str],
    /// Whether integrations mark entities of this kind as diagnostic, so that a plural has to take those in.
    pub is_diagnostic: bool,
}

const fn kind(called: &'static [&'static str], surely: &'static [&'static str]) -> EntityKind {
    EntityKind { called, surely, possibly: &[], by_name: &[], is_diagnostic: false }
}

impl EntityKind {
    const fn possibly(self, possibly: &'static [&'static str]) -> Self {
        Self { possibly, ..self }
    }

    const fn by_name(self, by_name: &'static [&'static str]) -> Self {
        Self { by_name, ..self }
    }

    const fn diagnostic(self) -> Self {
        Self { is_diagnostic: true, ..self }
    }
}

#[rustfmt::skip]
pub const KINDS: &[EntityKind] = &[
    kind(&["light", "lighting"], &["light"]),
    kind(&["lamp", "bulb", "light bulb"], &[]).possibly(&["light"]),
    kind(&["switch"], &["switch"]).possibly(&["input_boolean"]),
    kind(&["plug", "socket", "outlet"], &["switch/outlet"]).by_name(&["switch"]),
    kind(&["fan"], &["fan"]),
    kind(&["cover"], &["cover"]),
    kind(&["blind"], &["cover/blind"]).possibly(&["cover/shade"]).by_name(&["cover"]),
    kind(&["shade"], &["cover/shade"]).possibly(&["cover/blind"]).by_name(&["cover"]),
    kind(&["curtain", "drape"], &["cover/curtain"]).by_name(&["cover"]),
    kind(&["shutter"], &["cover/shutter"]).by_name(&["cover"]),
    kind(&["awning"], &["cover/awning"]).by_name(&["cover"]),
    kind(&["gate"], &["cover/gate"]).by_name(&["cover", "lock"]),
    kind(&["window"], &["cover/window", "binary_sensor/window"]).by_name(&["cover"]),
    kind(&["garage door"], &["cover/garage"]).possibly(&["binary_sensor/garage_door"]).by_name(&["cover"]),
    kind(&["door"], &["cover/door", "binary_sensor/door"]).possibly(&["lock", "cover/garage"]),
    kind(&["lock"], &["lock"]),
    kind(&["valve"], &["valve"]),
    kind(&["thermostat", "climate"], &["climate"]),
    kind(&["heating", "heat"], &[]).possibly(&["climate"]),
    kind(&["radiator", "heater"], &[]).by_name(&["climate", "water_heater"]),
    kind(&["ac", "aircon", "air con", "air conditioner", "air conditioning"], &[]).by_name(&["climate"]),
    kind(&["water heater", "hot water"], &["water_heater"]),
    kind(&["humidifier"], &["humidifier/humidifier"]).by_name(&["humidifier"]),
    kind(&["dehumidifier"], &["humidifier/dehumidifier"]).by_name(&["humidifier"]),
    kind(&["player", "media player", "media"], &["media_player"]),
    kind(&["speaker"], &["media_player/speaker"]).by_name(&["media_player"]),
    kind(&["music", "music player", "audio"], &["media_player/speaker", "media_player/receiver"]).possibly(&["media_player"]),
    kind(&["tv", "television", "telly"], &["media_player/tv"]).by_name(&["media_player"]),
    kind(&["receiver", "amplifier"], &["media_player/receiver"]).by_name(&["media_player"]),
    kind(&["vacuum", "vacuum cleaner", "robot vacuum", "hoover"], &["vacuum"]),
    kind(&["mower", "lawn mower", "lawnmower"], &["lawn_mower"]),
    kind(&["camera"], &["camera"]),
    kind(&["alarm", "alarm panel"], &["alarm_control_panel"]),
    kind(&["siren"], &["siren"]),
    kind(&["remote"], &["remote"]),
    kind(&["scene"], &["scene"]),
    kind(&["script"], &["script"]),
    kind(&["automation"], &["automation"]),
    kind(&["button"], &["button", "input_button"]),
    kind(&["timer"], &["timer"]),
    kind(&["list", "todo", "todo list", "to do list"], &["todo"]),
    kind(&["calendar"], &["calendar"]),
    kind(&["weather", "forecast", "weather forecast"], &["weather"]),
    kind(&["sensor", "detector"], &["sensor", "binary_sensor"]),
    kind(&["temperature", "temp", "temperature sensor", "thermometer"], &["sensor/temperature"]).by_name(&["sensor"]),
    kind(&["humidity", "humidity sensor"], &["sensor/humidity"]).by_name(&["sensor"]),
    kind(&["battery", "battery level"], &["sensor/battery"]).possibly(&["binary_sensor/battery"]).diagnostic(),
    kind(&["signal strength"], &["sensor/signal_strength"]).diagnostic(),
    kind(&["power", "power usage"], &["sensor/power"]),
    kind(&["energy", "energy usage"], &["sensor/energy"]),
    kind(&["pressure"], &["sensor/pressure", "sensor/atmospheric_pressure"]),
    kind(&["illuminance", "light level", "light sensor"], &["sensor/illuminance", "binary_sensor/light"]),
    kind(&["co 2", "co 2 level", "co 2 sensor", "carbon dioxide"], &["sensor/carbon_dioxide"]),
    kind(&["carbon monoxide"], &["sensor/carbon_monoxide", "binary_sensor/carbon_monoxide"]),
    kind(&["air quality"], &["sensor/aqi"]),
    kind(&["motion", "motion sensor", "motion detector"], &["binary_sensor/motion"]),
    kind(&["occupancy", "presence", "occupancy sensor", "presence sensor"], &["binary_sensor/occupancy", "binary_sensor/presence"]),
    kind(&["smoke", "smoke alarm", "smoke detector", "smoke sensor"], &["binary_sensor/smoke"]),
    kind(&["leak", "leak sensor", "leak detector"], &["binary_sensor/moisture"]),
    kind(&["door sensor"], &["binary_sensor/door", "binary_sensor/garage_door"]),
    kind(&["window sensor"], &["binary_sensor/window"]),
];

//! The types that a setting can have.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use crate::secret::Secret;

/// A type that a setting can have. It tells the reference how to describe the setting.
pub trait SettingValue {
    /// Whether a value of this type must never be shown.
    const IS_SECRET: bool = false;

    /// The type, in words for users.
    fn type_name() -> String;

    /// This value as TOML, for showing it as a default. `None` means that nothing is set.
    fn to_toml(&self) -> Option<String> {
        None
    }
}

macro_rules! scalar {
    ($($type:ty: $name:literal, $format:literal;)+) => {$(
        impl SettingValue for $type {
            fn type_name() -> String {
                $name.into()
            }

            fn to_toml(&self) -> Option<String> {
                Some(format!($format, self))
            }
        }
    )+};
}

scalar! {
    bool: "boolean", "{}";
    u8: "number", "{}";
    u16: "number", "{}";
    u32: "number", "{}";
    String: "text", "{:?}";
    IpAddr: "IP address", "\"{}\"";
}

impl SettingValue for Duration {
    fn type_name() -> String {
        "duration".into()
    }

    fn to_toml(&self) -> Option<String> {
        Some(format!("\"{}s\"", self.as_secs_f64()))
    }
}

impl SettingValue for Secret {
    const IS_SECRET: bool = true;

    fn type_name() -> String {
        "secret".into()
    }
}

impl<T: SettingValue> SettingValue for Option<T> {
    const IS_SECRET: bool = T::IS_SECRET;

    fn type_name() -> String {
        T::type_name()
    }

    fn to_toml(&self) -> Option<String> {
        self.as_ref()?.to_toml()
    }
}

impl<T: SettingValue> SettingValue for Vec<T> {
    fn type_name() -> String {
        "list".into()
    }

    fn to_toml(&self) -> Option<String> {
        let items: Vec<_> = self.iter().filter_map(T::to_toml).collect();
        (!items.is_empty()).then(|| format!("[{}]", items.join(", ")))
    }
}

impl<T> SettingValue for BTreeMap<String, T> {
    fn type_name() -> String {
        "table".into()
    }
}

impl SettingValue for serde_json::Map<String, serde_json::Value> {
    fn type_name() -> String {
        "table".into()
    }
}

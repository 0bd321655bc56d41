//! The macro that declares a table of the settings file.

/// Declares a table of the settings file, as a struct that [`Settings::get`](crate::settings::Settings::get) reads.
///
/// ```ignore
/// kit::settings_table! {
///     /// The printer that prints the shopping list.
///     pub struct PrinterSettings in "printer" {
///         /// The printer's address.
///         #[variables("PRINTER_URL")]
///         #[read_by("ha-ctl")]
///         pub url: Option<String>,
///         /// How many copies to print.
///         pub copies: u8 = 1,
///     }
/// }
/// ```
///
/// The declaration is the only place that lists these keys. The check for unknown tables and keys, `homeai doctor`,
/// the daemon's handling of variables and `docs/reference/settings.md` all follow from it.
///
/// - The doc comments are the descriptions in the reference, so write them for users.
/// - A key's type gives its type in the reference, and says whether it is a secret. See
///   [`SettingValue`](crate::settings::SettingValue).
/// - `variables` names the environment variables that override a text key. The first one that is set wins.
/// - `read_by` names the tools that need such a variable when the daemon runs them as a job.
/// - The name `""` stands for the top of the file, and `"hooks.NAME"` for tables whose names the user chooses.
#[macro_export]
macro_rules! settings_table {
    (
        $(#[doc = $table_doc:literal])+
        $(#[derive $derives:tt])?
        $vis:vis struct $name:ident in $table:literal {$(
            $(#[doc = $doc:literal])+
            $(#[variables($($variable:literal),+)])?
            $(#[read_by($($tool:literal),+)])?
            $(#[serde $serde:tt])?
            $field_vis:vis $field:ident: $type:ty $(= $default:expr)?,
        )+}
    ) => {
        $(#[doc = $table_doc])+
        $(#[derive $derives])?
        #[derive(::serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        $vis struct $name {$(
            $(#[doc = $doc])+
            $(#[serde $serde])?
            $field_vis $field: $type,
        )+}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $crate::settings_table!(@default $($default)?)),+ }
            }
        }

        impl $crate::settings::SettingValue for $name {
            fn type_name() -> String {
                "table".into()
            }
        }

        impl $crate::settings::SettingsTable for $name {
            const SCHEMA: $crate::settings::TableSchema = $crate::settings::TableSchema::new::<Self>(
                $table,
                concat!($($table_doc),+),
                &[$($crate::settings::Setting {
                    table: $table,
                    key: stringify!($field),
                    description: concat!($($doc),+),
                    variables: &[$($($variable),+)?],
                    read_by: &[$($($tool),+)?],
                    is_secret: <$type as $crate::settings::SettingValue>::IS_SECRET,
                    type_name: <$type as $crate::settings::SettingValue>::type_name,
                    default: || $crate::settings::SettingValue::to_toml(&Self::default().$field),
                }),+],
            );
        }

        $crate::settings::inventory::submit!(<$name as $crate::settings::SettingsTable>::SCHEMA);
    };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

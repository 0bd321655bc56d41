//! The `[slack]` table.

use kit::secret::Secret;

kit::settings_table! {
    /// The Slack app. See [Slack](../guide/slack.md#setting-up).
    pub(super) struct SlackSettings in "slack" {
        /// The app-level token, which starts with `xapp-`.
        #[variables("SLACK_APP_TOKEN")]
        pub app_token: Option<Secret>,
        /// The bot's token, which starts with `xoxb-`.
        #[variables("SLACK_BOT_TOKEN")]
        #[read_by("agent-ctl")]
        pub bot_token: Option<Secret>,
        /// The ids of the members whom the assistant answers. Everyone else is ignored.
        pub users: Vec<String>,
        /// Those of `users` who may confirm a critical action.
        pub confirmers: Vec<String>,
        /// The agent whose policy applies.
        pub agent: Option<String>,
        /// The address of Slack's API. The default is `https://slack.com`.
        #[variables("SLACK_API_URL")]
        #[read_by("agent-ctl")]
        pub url: Option<String>,
        /// A private CA, or the server's self-signed certificate.
        pub ca_file: Option<String>,
    }
}

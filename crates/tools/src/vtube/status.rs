use clap::Args;
use kit::{Error, Result};
use output::{Report, Table, View};
use serde::Serialize;
use services::vtube::{self, VtubeClient};

use command::{Command, Context, Effect};

/// Check the connection and the token, and name the loaded model
#[derive(Args)]
pub(super) struct Status {}

#[derive(Serialize)]
pub(super) struct StudioStatus(vtube::VtubeStatus);

impl Command for Status {
    const NAME: &str = "status";
    const EFFECT: Effect = Effect::Reads;
    type Output = StudioStatus;

    fn run(self, context: &mut Context) -> Result<StudioStatus> {
        VtubeClient::new(context.settings()?)?.status().map(StudioStatus)
    }
}

impl Report for StudioStatus {
    fn view(&self) -> View {
        let vtube::VtubeStatus { url, version, authenticated, model, .. } = &self.0;
        let (access, no_model) = if *authenticated { ("granted", "none") } else { ("not granted", "unknown") };
        let url = url.to_string();
        let model = model.as_deref().unwrap_or(no_model);
        Table::fields([("address", url.as_str()), ("version", version), ("access", access), ("model", model)]).into()
    }

    fn failure(&self) -> Option<Error> {
        self.0.refusal.clone()
    }
}

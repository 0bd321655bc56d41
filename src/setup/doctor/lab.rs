//! The home lab: the services that the user has set up, and the keys for them. No usual port is tried on a guess.

use command::Context;
use kit::Result;
use kit::text::count;
use services::gitea::{Gitea, StateFilter};
use services::health::{self, Health};
use services::n8n::N8n;
use services::ollama::{Ollama, WarmModel};

use super::check::{Check, Status};

/// Home Assistant has checks of its own.
pub(super) fn services(context: &mut Context) -> Result<Vec<Check>> {
    let check = |Health { name, status, address, detail, remedy, .. }| {
        let service = format!("{name} at {}", address.unwrap_or_default());
        match status {
            health::HealthStatus::Up => Status::Ok.of("services", service),
            _ => Status::Warning
                .of("services", format!("{service}: {detail}"))
                .remedy(remedy.unwrap_or_else(|| format!("see the log of {name}"))),
        }
    };
    let checked = tools::service_list(context)?.check(|service| service.is_set && service.name != "home-assistant");
    Ok(checked.into_iter().map(check).collect())
}

pub(super) fn warm_models(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?;
    let wishes = WarmModel::configured(settings)?;
    if wishes.is_empty() {
        return Ok(Vec::new());
    }
    let ollama = Ollama::new(settings)?;
    let (installed, loaded) = (ollama.installed()?, ollama.loaded()?);
    let check = |wish: &WarmModel| match wish.shortfall(&loaded) {
        None if wish.is_met(&loaded) => Status::Ok.of("ollama", format!("{} is pinned", wish.model)),
        Some(how) => Status::Warning
            .of("ollama", format!("{} is {how}", wish.model))
            .remedy("run `monitor-ctl warm`; if that changes nothing, the model cannot take more, so lower num_ctx"),
        _ if installed.iter().any(|model| wish.is_for(&model.name)) => {
            Status::Warning.of("ollama", format!("{} is not pinned", wish.model)).remedy("monitor-ctl warm")
        }
        _ => Status::Fault
            .of("ollama", format!("{} should be kept loaded, but is not installed", wish.model))
            .remedy(kit::text::command_line(["ollama", "pull", &wish.model])),
    };
    Ok(wishes.iter().map(check).collect())
}

/// Reads what the commands read, so that a missing scope shows here.
pub(super) fn n8n(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?;
    if !N8n::has_key(settings)? {
        return Ok(Vec::new());
    }
    let n8n = N8n::new(settings)?;
    let workflows = n8n.workflows()?;
    if let Some(newest) = n8n.executions(None, None, 1)?.rows.first() {
        n8n.execution(&newest.id, std::time::Instant::now())?;
    }
    n8n.check_mcp()?;
    let startable = workflows.iter().filter(|workflow| n8n.way(workflow).is_ok()).count();
    let detail = format!("the key works; {startable} of {} can be triggered", count(workflows.len(), "workflow"));
    Ok(vec![Status::Ok.of("n8n", detail)])
}

pub(super) fn gitea(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?;
    if !Gitea::has_token(settings)? {
        return Ok(Vec::new());
    }
    let gitea = Gitea::new(settings)?;
    gitea.repositories(1)?;
    gitea.issues(None, StateFilter::Open, 1)?;
    Ok(vec![Status::Ok.of("gitea", "the token reads repositories and issues")])
}

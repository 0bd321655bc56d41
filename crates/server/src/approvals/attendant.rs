//! The daemon's side of a request: sending it, taking the answer, and carrying it out if its command has stopped waiting.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use access::{Caller, Consent};
use command::approval::ApprovalSettings;
use command::{Context, Parsed, Tools};
use hass::House;
use hass::phones::PhoneUser;
use kit::env::Env;
use kit::secret::Secret;
use kit::settings::Settings;
use kit::{Cause, Kind, Result};

use super::carry_out::{carry_out, record};
use super::companion;
use super::message::Message;
use super::ntfy::{self, Ntfy};
use super::request::{Button, Ending, Request, State};
use super::store::RequestStore;
use crate::daemon::alert;

const POLL: Duration = Duration::from_millis(20);
/// How long a listener waits for a press before it looks whether the request is still open.
const LISTEN_TIME: Duration = Duration::from_millis(500);
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

/// One thread for each open request.
pub(crate) struct Attendants {
    env: Env,
    tools: Tools,
    /// A request whose attendant has failed keeps its place, without a thread, so that it is not tried again and again.
    threads: BTreeMap<String, Option<JoinHandle<Result<String>>>>,
}

impl Attendants {
    pub fn new(env: &Env, tools: Tools) -> Self {
        Self { env: env.for_caller(Caller::default()), tools, threads: BTreeMap::new() }
    }

    /// Starts on the requests that are new, or that an earlier daemon left open. Returns a line for each that has ended.
    pub fn turn(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for (id, thread) in &mut self.threads {
            if let Some(ended) = thread.take_if(|thread| thread.is_finished()) {
                let outcome = ended.join().unwrap_or_else(|_| Err(Kind::Failed.error("its thread has crashed")));
                lines.push(format!("request {id}: {}", outcome.unwrap_or_else(|error| error.message)));
            }
        }
        let store = RequestStore::of(&self.env);
        let open = store.open_ids().unwrap_or_default();
        self.threads.retain(|id, thread| thread.is_some() || open.contains(id));
        for id in open {
            self.threads.entry(id.clone()).or_insert_with(|| {
                let (env, store) = (self.env.clone(), store.clone());
                let attendant =
                    Arc::new(Attendant { id, env, tools: self.tools, store, is_decided: AtomicBool::new(false) });
                Some(thread::spawn(move || attendant.attend()))
            });
        }
        lines
    }
}

struct Attendant {
    id: String,
    env: Env,
    tools: Tools,
    store: RequestStore,
    /// Tells the listening threads to end.
    is_decided: AtomicBool,
}

impl Attendant {
    fn attend(self: &Arc<Self>) -> Result<String> {
        let decided = self.ask_and_wait();
        self.is_decided.store(true, Ordering::Relaxed);
        let request = decided?;
        thread::scope(|scope| {
            scope.spawn(|| self.withdraw(&request));
            if request.state == State::Approved && !request.actions.is_empty() {
                self.see_it_done(&request)
            } else {
                Ok(())
            }
        })?;
        self.store.close(&self.id)?;
        let by = request.answered_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
        Ok(format!("asked by {}, {}{by}", request.asker(), output::word(request.state)))
    }

    fn ask_and_wait(self: &Arc<Self>) -> Result<Request> {
        let mut request = self.store.get(&self.id)?;
        if request.state == State::Pending {
            self.open_routes(&request)?;
        }
        while request.state == State::Pending {
            thread::sleep(POLL);
            request = self.store.get(&self.id)?;
        }
        Ok(request)
    }

    /// Listens on each route, and then sends the request by it unless an earlier daemon has done that.
    fn open_routes(self: &Arc<Self>, request: &Request) -> Result<()> {
        let (is_sent, message) = (request.sent_to.is_some(), &Message::of(request));
        let outcomes: Vec<(&str, Result<()>)> = thread::scope(|scope| {
            let by_ntfy = self.ntfy().transpose().map(|ntfy| {
                let send = move || {
                    let ntfy = ntfy?;
                    self.listen_to_ntfy(&ntfy, request)?;
                    if is_sent {
                        Ok(())
                    } else {
                        ntfy.send(request, message, &self.add_buttons(message, ntfy::ROUTE, None)?)
                    }
                };
                (ntfy::ROUTE, scope.spawn(send))
            });
            let listening = if request.phones.is_empty() { Ok(()) } else { self.listen_to_phones() };
            let by_phone = request.phones.iter().filter(|_| !is_sent).map(|phone| {
                let listening = listening.clone();
                (
                    phone.as_str(),
                    scope.spawn(move || listening.and_then(|()| self.send_to_phone(phone, request, message))),
                )
            });
            let threads: Vec<_> = by_phone.chain(by_ntfy).collect();
            let crashed = |_| Err(Kind::Failed.error("sending has crashed"));
            threads.into_iter().map(|(route, thread)| (route, thread.join().unwrap_or_else(crashed))).collect()
        });
        if is_sent {
            return Ok(());
        }
        self.store.update(&self.id, |request| {
            let sent_to = request.sent_to.insert(Vec::new());
            for (route, outcome) in outcomes {
                match outcome {
                    Ok(()) => sent_to.push(route.to_owned()),
                    Err(error) if request.problems.contains(&error.message) => {}
                    Err(error) => request.problems.push(error.message),
                }
            }
            Ok(())
        })
    }

    fn send_to_phone(&self, phone: &str, request: &Request, message: &Message) -> Result<()> {
        let mut house = self.house()?;
        let user = house.with_facts(|facts| facts.user_of_phone(phone))?;
        companion::send(&mut house, phone, request, message, &self.add_buttons(message, phone, Some(&user))?)
    }

    /// Makes the buttons for one route and returns their secrets. They are stored first, as a press may come at once.
    fn add_buttons(&self, message: &Message, route: &str, user: Option<&PhoneUser>) -> Result<Vec<Secret>> {
        let made = message.buttons.iter().map(|(_, answer)| Button::new(*answer, route, user));
        let (buttons, secrets): (Vec<_>, _) = made.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        self.store.update(&self.id, |request| {
            request.buttons.extend(buttons);
            Ok(secrets)
        })
    }

    /// Passes the phones' presses on until the request is decided. It returns the outcome of the first subscription.
    fn listen_to_phones(self: &Arc<Self>) -> Result<()> {
        let subscribe = |attendant: &Self| attendant.house()?.presses();
        self.keep_listening(subscribe, |attendant, mut presses| {
            while let (true, Ok(press)) = (attendant.is_open(), presses.next(LISTEN_TIME)) {
                press.iter().for_each(|press| attendant.take_press(&press.action, Some(&press.user_id)));
            }
        })
    }

    fn listen_to_ntfy(self: &Arc<Self>, ntfy: &Ntfy, request: &Request) -> Result<()> {
        let (ntfy, request) = (ntfy.clone(), request.clone());
        self.keep_listening(
            move |_| ntfy.answers(&request),
            |attendant, answers| {
                answers
                    .take_while(|_| attendant.is_open())
                    .flatten()
                    .for_each(|secret| attendant.take_press(&secret, None));
            },
        )
    }

    /// Has `listen` use a subscription on a thread of its own, and a new one whenever that ends before the request does.
    fn keep_listening<S: Send + 'static>(
        self: &Arc<Self>,
        subscribe: impl Fn(&Self) -> Result<S> + Send + 'static,
        listen: impl Fn(&Self, S) + Send + 'static,
    ) -> Result<()> {
        let (attendant, mut subscription) = (self.clone(), subscribe(self));
        let first = subscription.as_ref().map(drop).map_err(Clone::clone);
        thread::spawn(move || {
            loop {
                match subscription {
                    Ok(subscription) => listen(&attendant, subscription),
                    // Only a server that is away may come back. Each refused login counts towards a ban.
                    Err(error) if error.kind != Kind::Unreachable || error.is(Cause::LoginRefused) => return,
                    Err(_) => {}
                }
                thread::sleep(RECONNECT_PAUSE);
                if !attendant.is_open() {
                    return;
                }
                subscription = subscribe(&attendant);
            }
        });
        first
    }

    fn is_open(&self) -> bool {
        !self.is_decided.load(Ordering::Relaxed)
    }

    /// A press counts if it has the secret of one of this request's buttons, and comes from that button's user.
    fn take_press(&self, secret: &Secret, user_id: Option<&str>) {
        let buttons = self.store.get(&self.id).map(|request| request.buttons).unwrap_or_default();
        if let Some(button) = buttons.iter().find(|button| button.has_sent(secret, user_id)) {
            // This fails for a second or a late press, which is to have no effect.
            let _ = self.store.answer(&self.id, button.answer, &button.presser());
        }
    }

    /// Carries the request out, unless the command that asked is still there to do so. A failure goes to the owner.
    fn see_it_done(&self, request: &Request) -> Result<()> {
        loop {
            let is_awaited = self.store.is_awaited(&self.id);
            if self.store.get(&self.id)?.is_taken {
                return Ok(());
            }
            if !is_awaited {
                break;
            }
            thread::sleep(POLL);
        }
        let failure = match self.run(request) {
            Ok(failure) => failure,
            Err(error) => {
                record(&self.store, &self.id, Ending { output: String::new(), error: Some(error.clone()) })?;
                Some(error)
            }
        };
        if failure.is_some() {
            // The reason may repeat the caller's words, so it stays off the phone.
            let text =
                format!("An approved request was not carried out in full. See `homeai approvals show {}`.", self.id);
            let _ = alert::send(&self.env, self.tools, &text);
        }
        Ok(())
    }

    /// Returns the command's failure.
    fn run(&self, request: &Request) -> Result<Option<kit::Error>> {
        let command = self.store.command(&self.id)?;
        let Parsed::Run(invocation) = self.tools.parse(&command.words)? else {
            return Err(Kind::Usage.error("it names no command to run"));
        };
        let mut context = Context::unattended(self.env.for_caller(request.caller.clone()), self.tools);
        context.client_files = command.files;
        let response =
            carry_out(&self.id, &invocation, &mut context, |grant, context| match invocation.options.consent {
                Consent::Force => invocation.run(context),
                _ => invocation.run_within(&Consent::Granted(grant.clone()), context),
            });
        Ok(response?.failure())
    }

    /// Takes the request off the phones. If that fails, a press on it does nothing anyway.
    fn withdraw(&self, request: &Request) {
        let sent_to = self.store.get(&self.id).ok().and_then(|now| now.sent_to).unwrap_or_default();
        for route in &sent_to {
            let _ = match route.as_str() {
                ntfy::ROUTE => self.ntfy().and_then(|ntfy| ntfy.map_or(Ok(()), |ntfy| ntfy.withdraw(request))),
                phone => self.house().and_then(|mut house| companion::withdraw(&mut house, phone, request)),
            };
        }
    }

    fn house(&self) -> Result<House> {
        House::new(&Settings::load(self.env.clone())?)
    }

    fn ntfy(&self) -> Result<Option<Ntfy>> {
        Ntfy::load(&ApprovalSettings::load(&Settings::load(self.env.clone())?)?)
    }
}

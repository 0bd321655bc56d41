//! The few fixed phrases of an answer, in each language that has them. A language that is not here gets the English ones,
//! while names and states still come in its own words.

use super::Terms;

/// One language's phrases. The words that are listened for are folded: lower case, with no accents or apostrophes.
#[derive(Debug)]
pub struct Replies {
    /// The language's code.
    pub code: &'static str,
    /// The answer yes.
    pub yes: &'static str,
    /// The answer no.
    pub no: &'static str,
    /// The answer to "which" if there is none.
    pub none: &'static str,
    /// Something was seen to happen.
    pub done: &'static str,
    /// Something was sent, and there is nothing to see.
    pub sent: &'static str,
    /// A device cannot be reached.
    pub unavailable: &'static str,
    /// What stands before a thermostat's set point.
    pub set_to: &'static str,
    /// What a timer says when it ends.
    pub timer_done: &'static str,
    /// No timer runs.
    pub no_timer: &'static str,
    /// A sentence was not understood.
    pub not_understood: &'static str,
    /// A sentence fits no device.
    pub no_such_device: &'static str,
    /// A sentence fits several devices.
    pub which_device: &'static str,
    /// Something has failed.
    pub failed: &'static str,
    /// Something is not allowed by voice.
    pub not_allowed: &'static str,
    /// What follows a request that needs a yes.
    pub confirm: &'static str,
    /// What stands between a number and its decimals.
    pub decimal_mark: &'static str,
    /// Words that ask whether all devices are in a state. It is empty if questions cannot be told apart.
    pub asks_all: Terms,
    /// Words that ask how many are.
    pub asks_how_many: Terms,
    /// Words that ask which are.
    pub asks_which: Terms,
}

#[rustfmt::skip]
const LANGUAGES: &[Replies] = &[
    Replies {
        code: "en", yes: "Yes", no: "No", none: "None", done: "Done", sent: "Sent", unavailable: "Unavailable",
        set_to: "set to", timer_done: "The timer is done.", no_timer: "No timer is running",
        not_understood: "I did not understand that", no_such_device: "I found no such device",
        which_device: "Several devices fit, so say which one or where", failed: "That did not work",
        not_allowed: "I may not do that by voice", confirm: "Shall I do that? Yes or no?", decimal_mark: ".",
        asks_all: &[], asks_how_many: &[], asks_which: &[],
    },
    Replies {
        code: "de", yes: "Ja", no: "Nein", none: "Keine", done: "Erledigt", sent: "Gesendet", unavailable: "Nicht verfügbar",
        set_to: "eingestellt auf", timer_done: "Der Timer ist abgelaufen.", no_timer: "Es läuft kein Timer",
        not_understood: "Das habe ich nicht verstanden", no_such_device: "Ich habe kein solches Gerät gefunden",
        which_device: "Mehrere Geräte passen. Sag bitte, welches oder wo", failed: "Das hat nicht geklappt",
        not_allowed: "Das darf ich per Sprache nicht tun", confirm: "Soll ich das tun? Ja oder nein?", decimal_mark: ",",
        asks_all: &["alle", "samtliche", "jeder", "jede", "jedes"], asks_how_many: &["wie viele", "wieviele", "wie viel", "wieviel"],
        asks_which: &["welche", "welcher", "welches", "wer", "was fur"],
    },
    Replies {
        code: "fr", yes: "Oui", no: "Non", none: "Aucun", done: "C'est fait", sent: "Envoyé", unavailable: "Indisponible",
        set_to: "réglé sur", timer_done: "Le minuteur est terminé.", no_timer: "Aucun minuteur n'est en cours",
        not_understood: "Je n'ai pas compris", no_such_device: "Je n'ai pas trouvé cet appareil",
        which_device: "Plusieurs appareils correspondent. Précise lequel ou dans quelle pièce", failed: "Cela n'a pas fonctionné",
        not_allowed: "Je ne peux pas faire cela par la voix", confirm: "Dois-je le faire ? Oui ou non ?", decimal_mark: ",",
        asks_all: &["tous", "toutes", "tout"], asks_how_many: &["combien", "compte", "nombre"],
        asks_which: &["quel", "quelle", "quels", "quelles", "liste", "lister"],
    },
    Replies {
        code: "es", yes: "Sí", no: "No", none: "Ninguno", done: "Hecho", sent: "Enviado", unavailable: "No disponible",
        set_to: "ajustado a", timer_done: "El temporizador ha terminado.", no_timer: "No hay ningún temporizador en marcha",
        not_understood: "No lo he entendido", no_such_device: "No he encontrado ese dispositivo",
        which_device: "Hay varios dispositivos posibles. Dime cuál o dónde", failed: "No ha funcionado",
        not_allowed: "No puedo hacer eso por voz", confirm: "¿Lo hago? ¿Sí o no?", decimal_mark: ",",
        asks_all: &["todos", "todas", "todo"], asks_how_many: &["cuantos", "cuantas"],
        asks_which: &["que", "cual", "cuales", "quien", "quienes"],
    },
    Replies {
        code: "nl", yes: "Ja", no: "Nee", none: "Geen", done: "Gedaan", sent: "Verzonden", unavailable: "Niet beschikbaar",
        set_to: "ingesteld op", timer_done: "De timer is afgelopen.", no_timer: "Er loopt geen timer",
        not_understood: "Dat heb ik niet begrepen", no_such_device: "Ik heb dat apparaat niet gevonden",
        which_device: "Er passen meerdere apparaten. Zeg welk of waar", failed: "Dat is niet gelukt",
        not_allowed: "Dat mag ik niet via spraak doen", confirm: "Zal ik dat doen? Ja of nee?", decimal_mark: ",",
        asks_all: &["alle", "iedereen", "elke"], asks_how_many: &["hoeveel", "hoe veel"], asks_which: &["welke", "welk", "wie"],
    },
    Replies {
        code: "it", yes: "Sì", no: "No", none: "Nessuno", done: "Fatto", sent: "Inviato", unavailable: "Non disponibile",
        set_to: "impostato su", timer_done: "Il timer è scaduto.", no_timer: "Non c'è nessun timer attivo",
        not_understood: "Non ho capito", no_such_device: "Non ho trovato questo dispositivo",
        which_device: "Ci sono più dispositivi possibili. Dimmi quale o dove", failed: "Non ha funzionato",
        not_allowed: "Non posso farlo a voce", confirm: "Lo faccio? Sì o no?", decimal_mark: ",",
        asks_all: &["tutti", "tutte"], asks_how_many: &["quanti", "quante"], asks_which: &["quale", "quali", "chi"],
    },
    Replies {
        code: "pt", yes: "Sim", no: "Não", none: "Nenhum", done: "Feito", sent: "Enviado", unavailable: "Indisponível",
        set_to: "ajustado para", timer_done: "O temporizador terminou.", no_timer: "Não há nenhum temporizador ativo",
        not_understood: "Não entendi", no_such_device: "Não encontrei esse dispositivo",
        which_device: "Há vários dispositivos possíveis. Diga qual ou onde", failed: "Não funcionou",
        not_allowed: "Não posso fazer isso por voz", confirm: "Devo fazer isso? Sim ou não?", decimal_mark: ",",
        asks_all: &["todos", "todas"], asks_how_many: &["quantos", "quantas"], asks_which: &["qual", "quais", "que", "quem"],
    },
];

impl Replies {
    /// The phrases for a code such as `de` or `pt-BR`.
    pub fn of(language: &str) -> &'static Self {
        LANGUAGES.iter().find(|replies| replies.code.eq_ignore_ascii_case(base(language))).unwrap_or(&LANGUAGES[0])
    }
}

/// Whether a code such as `en-GB` stands for English. A house that names no language speaks it too.
pub fn is_english(language: &str) -> bool {
    language.is_empty() || base(language).eq_ignore_ascii_case("en")
}

fn base(language: &str) -> &str {
    language.split(['-', '_']).next().unwrap_or(language)
}

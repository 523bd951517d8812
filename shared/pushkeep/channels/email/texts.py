"""Pushkeep's own words in emails and on the pages that they link to."""

from typing import NamedTuple


class Texts(NamedTuple):
    lang: str
    open: str
    unsubscribe: str
    unsubscribe_question: str
    unsubscribed: str
    unsubscribe_kind_question: str
    unsubscribe_kind: str
    unsubscribe_all: str
    unsubscribed_kind: str
    other_kinds_continue: str
    confirm: str
    confirm_subject: str
    confirm_request: str
    confirm_question: str
    confirmed: str
    bad_link: str
    daily_digest: str
    weekly_digest: str
    other_kinds: str
    more_unread: str
    open_inbox: str


_ALL = [
    Texts(
        lang="en",
        open="Open",
        unsubscribe="Stop these emails",
        unsubscribe_question="Stop getting notifications by email?",
        unsubscribed="Done. You will get no more notifications at this address.",
        unsubscribe_kind_question="Stop getting “{label}” by email?",
        unsubscribe_kind="Stop “{label}” emails",
        unsubscribe_all="Stop all emails",
        unsubscribed_kind="Done. You will get no more “{label}” emails.",
        other_kinds_continue="Other notifications are not affected.",
        confirm="Confirm this address",
        confirm_subject="Confirm your email address",
        confirm_request="Someone asked {site} to send notifications to this address. "
        "If it was you, confirm within three days. If not, ignore this message.",
        confirm_question="Get notifications at this address?",
        confirmed="Your address is confirmed.",
        bad_link="This link is no longer valid. Open your notification settings instead.",
        daily_digest="Your daily digest: {count} unread",
        weekly_digest="Your weekly digest: {count} unread",
        other_kinds="Other",
        more_unread="And {count} more.",
        open_inbox="Open your inbox",
    ),
    Texts(
        lang="it",
        open="Apri",
        unsubscribe="Non ricevere più queste email",
        unsubscribe_question="Vuoi smettere di ricevere le notifiche via email?",
        unsubscribed="Fatto. Non riceverai più notifiche a questo indirizzo.",
        unsubscribe_kind_question="Vuoi smettere di ricevere «{label}» via email?",
        unsubscribe_kind="Non ricevere più le email «{label}»",
        unsubscribe_all="Non ricevere più nessuna email",
        unsubscribed_kind="Fatto. Non riceverai più le email «{label}».",
        other_kinds_continue="Le altre notifiche non cambiano.",
        confirm="Conferma questo indirizzo",
        confirm_subject="Conferma il tuo indirizzo email",
        confirm_request="Qualcuno ha chiesto a {site} di inviare notifiche a questo indirizzo. "
        "Se la richiesta è tua, conferma entro tre giorni. Altrimenti ignora questo messaggio.",
        confirm_question="Vuoi ricevere le notifiche a questo indirizzo?",
        confirmed="Il tuo indirizzo è confermato.",
        bad_link="Questo link non è più valido. Apri le impostazioni delle notifiche.",
        daily_digest="Il tuo riepilogo giornaliero: {count} da leggere",
        weekly_digest="Il tuo riepilogo settimanale: {count} da leggere",
        other_kinds="Altro",
        more_unread="E ancora {count}.",
        open_inbox="Apri le notifiche",
    ),
    Texts(
        lang="es",
        open="Abrir",
        unsubscribe="Dejar de recibir estos correos",
        unsubscribe_question="¿Quieres dejar de recibir notificaciones por correo?",
        unsubscribed="Hecho. No recibirás más notificaciones en esta dirección.",
        unsubscribe_kind_question="¿Quieres dejar de recibir «{label}» por correo?",
        unsubscribe_kind="Dejar de recibir correos de «{label}»",
        unsubscribe_all="Dejar de recibir todos los correos",
        unsubscribed_kind="Hecho. No recibirás más correos de «{label}».",
        other_kinds_continue="Las demás notificaciones no cambian.",
        confirm="Confirmar esta dirección",
        confirm_subject="Confirma tu dirección de correo",
        confirm_request="Alguien ha pedido a {site} que envíe notificaciones a esta dirección. "
        "Si has sido tú, confírmalo en un plazo de tres días. Si no, ignora este mensaje.",
        confirm_question="¿Quieres recibir notificaciones en esta dirección?",
        confirmed="Tu dirección está confirmada.",
        bad_link="Este enlace ya no es válido. Abre tus ajustes de notificaciones.",
        daily_digest="Tu resumen diario: {count} sin leer",
        weekly_digest="Tu resumen semanal: {count} sin leer",
        other_kinds="Otras",
        more_unread="Y {count} más.",
        open_inbox="Abrir tus notificaciones",
    ),
    Texts(
        lang="ca",
        open="Obre",
        unsubscribe="Deixa de rebre aquests correus",
        unsubscribe_question="Vols deixar de rebre notificacions per correu?",
        unsubscribed="Fet. No rebràs més notificacions en aquesta adreça.",
        unsubscribe_kind_question="Vols deixar de rebre «{label}» per correu?",
        unsubscribe_kind="Deixa de rebre correus de «{label}»",
        unsubscribe_all="Deixa de rebre tots els correus",
        unsubscribed_kind="Fet. No rebràs més correus de «{label}».",
        other_kinds_continue="Les altres notificacions no canvien.",
        confirm="Confirma aquesta adreça",
        confirm_subject="Confirma la teva adreça de correu",
        confirm_request="Algú ha demanat a {site} que enviï notificacions a aquesta adreça. "
        "Si has estat tu, confirma-ho en un termini de tres dies. Si no, ignora aquest missatge.",
        confirm_question="Vols rebre notificacions en aquesta adreça?",
        confirmed="La teva adreça està confirmada.",
        bad_link="Aquest enllaç ja no és vàlid. Obre la configuració de les notificacions.",
        daily_digest="El teu resum diari: {count} per llegir",
        weekly_digest="El teu resum setmanal: {count} per llegir",
        other_kinds="Altres",
        more_unread="I {count} més.",
        open_inbox="Obre les notificacions",
    ),
]


def texts_in(lang: str) -> Texts:
    """English for a language that the operator has added."""
    return next((each for each in _ALL if each.lang == lang.partition("-")[0]), _ALL[0])

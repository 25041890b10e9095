"""Letting go of what Streamlit holds for a visitor. None of this is its public API."""

from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

_known: set[AppSession] = set()


def release_upload(file_id: str) -> None:
    """Streamlit would hold it for as long as its visitor stays."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def release_expired() -> int:
    """Streamlit would hold an expired session until another visitor comes. Returns how many there were."""
    present = {info.session for info in runtime.get_instance()._session_mgr.list_sessions()}
    expired = _known - present
    for session in expired:
        session.shutdown()
        session._session_state = SessionState()  # Its own `clear` keeps the widgets' callbacks, and they the lab.
        session._fragment_storage.clear()  # Dialogs hold their arguments.
    _known.clear()
    _known.update(present)
    return len(expired)

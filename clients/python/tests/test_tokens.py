import json

import pytest

from interlock import Client, Principal
from interlock._guard import restored, storable
from interlock._json import as_text


def test_a_token_is_in_no_saved_run_and_works_only_in_its_own_process(client: Client) -> None:
    principal = Principal(token="a-secret-token")
    saved = as_text("options", storable({"principal": principal}))
    assert "a-secret-token" not in saved + repr(principal)

    with pytest.raises(Exception, match="--principal-audience"):
        client.session("shop", **restored(json.loads(saved))).evaluate("look")
    with pytest.raises(ValueError, match="give it again"):
        client.session("shop", **restored(json.loads(saved.replace("name:", "name:0"))))

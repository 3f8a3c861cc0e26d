"""The user's registry logins, for the docker package."""

import warnings
from typing import Any

from docker.auth import AuthConfig
from docker.credentials import StoreError
from docker.errors import DockerException


class WorkingLogins(AuthConfig):
    """Passes over a credential helper that is absent or fails, as the `docker` command does.

    The package asks every helper before any build, so one that an uninstalled cloud tool left behind would stop all.
    """

    def resolve_authconfig(self, registry: str | None = None) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                return super().resolve_authconfig(registry)
        except (DockerException, StoreError):
            return self.auths.get(registry) or None

    def get_all_credentials(self) -> dict[str, Any]:
        logins = {registry: self.resolve_authconfig(registry) for registry in (*self.auths, *self.cred_helpers)}
        return {registry: login for registry, login in logins.items() if login}

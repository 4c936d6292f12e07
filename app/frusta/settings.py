"""Every setting, once. Each is read from `FRUSTA_<NAME>`; some are also command-line options."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FRUSTA_")

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on.")
    database: str | None = Field(
        None, description="An SQLAlchemy URL. Default: SQLite in the user's data folder."
    )
    workers: int = Field(1, ge=1, description="How many server processes to run.")
    no_browser: bool = Field(False, description="Do not open the page on start.")

"""What can be configured."""

import ssl
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    ByteSize,
    Field,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from amq_exporter.settings.custom_metrics import CustomMetrics
from amq_exporter.settings.destinations import (
    EXPECTATIONS,
    Amount,
    DestinationSettings,
    Exemptible,
    Exemption,
    Limits,
    Ratio,
    Text,
)
from amq_exporter.settings.files import Stamp, stamp
from amq_exporter.settings.matcher import Matcher
from amq_exporter.settings.section import Section, unknown
from amq_exporter.settings.values import (
    AnyCase,
    BrokerUrl,
    ConfigPath,
    Duration,
    Listen,
    ListenAddress,
    NamePatterns,
    OneLine,
    PasswordFile,
    ReadableFile,
    Size,
    Url,
    UrlPattern,
    one_or_many,
    parse_patterns,
    parse_url,
)

DEFAULT_DLQ_PATTERNS = parse_patterns([r"(?i)(ActiveMQ\.)?DLQ(\..*)?", r"(?i).*\.DLQ"])
DEFAULT_URL = parse_url("http://localhost:8161")


class Tls(Section):
    # The CA that signed the broker's certificate, by default one of the system's.
    ca_file: ReadableFile | None = None
    # A client certificate. Like the other files, it is read again when it changes.
    cert_file: ReadableFile | None = None
    # The client certificate's key.
    key_file: ReadableFile | None = None
    # The name to expect in the broker's certificate, by default the URL's host.
    server_name: Text | None = None
    # Accept any certificate.
    insecure_skip_verify: bool = False

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.ca_file, self.cert_file, self.key_file) if file]

    def context(self) -> ssl.SSLContext:
        """The same object until one of the files changes. Raises OSError."""
        files = stamp(self.files)
        if self not in _contexts or _contexts[self][0] != files:
            _contexts[self] = files, self._new_context()
        return _contexts[self][1]

    def _new_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.ca_file)
        if self.insecure_skip_verify:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        if self.cert_file:
            # The empty password stops OpenSSL from prompting for an encrypted key.
            context.load_cert_chain(self.cert_file, self.key_file, password="")
        return context

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        if self.ca_file or self.cert_file:
            try:
                self.context()
            except OSError:
                raise ValueError("not PEM certificates with a matching, unencrypted key") from None
        return self


# Brokers share a context, because the system's CAs are slow to load and large.
_contexts: dict[Tls, tuple[Stamp, ssl.SSLContext]] = {}


class Thresholds(Limits):
    """The defaults of those that are added here are in alerts/thresholds.rules.yml."""

    unsupported: ClassVar[dict[str, str]] = dict.fromkeys(
        EXPECTATIONS, "set it in an entry of `destinations`, which may match '.*'"
    )

    # The usage of the temp store at which ActiveMQTempStoreHigh fires.
    temp_high_ratio: Ratio | None = None
    # The usage at which ActiveMQStoreHigh and ActiveMQSchedulerStoreHigh fire.
    store_high_ratio: Ratio | None = None
    # The usage of the heap, after garbage collection, at which ActiveMQHeapPressure fires.
    heap_ratio: Ratio | None = None
    # The FillingUp alerts fire when a store or a disk is predicted to fill within this time.
    fill_seconds: Duration | None = None
    # The number of failing queues at which ActiveMQManyQueuesFailing fires.
    failing_queues: Amount | None = None
    # The number of scheduled messages above which ActiveMQSchedulerGrowing can fire.
    scheduled_messages: Amount | None = None


class Compat(Section):
    # Also serve the names of [jmx_exporter's example configuration](migration.md) for Classic.
    jmx_exporter: bool = False


class BrokerOptions(Section):
    """Keys of one broker. At the top of the file they are every broker's defaults."""

    # The user of the broker's web console.
    username: Annotated[Text, OneLine] | None = None
    # The password, exactly as typed. In YAML, quote one that starts with punctuation, holds ` #` or
    # is `null`.
    password: Annotated[SecretStr, OneLine] | None = None
    # A UTF-8 file whose only line is the password. It is read before each request.
    password_file: PasswordFile | None = None
    # The Origin header for Jolokia. By default the exporter tries several.
    origin: Annotated[str, Field(pattern=r"^https?://[!-~]+$")] | None = None
    tls: Tls = Tls()
    # The [failover group](brokers.md#failover-pairs) that the broker belongs to.
    ha_group: Text | None = None
    # Which broker to read in a JVM that has several. By default each is exported as `NAME/BROKER`,
    # and the JVM's own metrics as `NAME`.
    broker_name: Text | None = None
    # The broker's JMX domain, if it has been changed.
    jmx_domain: Annotated[str, Field(pattern=r"^[\w.-]+$")] | None = None
    # The broker's data directory, if the exporter can read it. It gives exact figures for the disk,
    # and shows when Classic's scheduler is small enough to count.
    data_directory: ConfigPath | None = None
    # The broker's activemq.xml or broker.xml, which is audited whenever it changes. On Classic it
    # also tells which queues are dead-letter queues, which ones the broker retries itself, and
    # which MBeans are suppressed.
    broker_config_file: ConfigPath | None = None
    # `true` or `false` for each [collector](collectors.md), by its name. All are on by default.
    collectors: dict[str, bool] = Field(default_factory=dict)
    # Export and judge only the destinations that match.
    include: NamePatterns = ()
    # Neither export nor judge the destinations that match.
    exclude: NamePatterns = ()
    # The names of dead-letter queues, besides those that the broker marks as such.
    dlq_patterns: NamePatterns = DEFAULT_DLQ_PATTERNS
    # The most destinations to export and judge for each broker, or 0 for all. Dead-letter queues,
    # critical destinations and those in trouble are kept first.
    max_destinations: NonNegativeInt = 0
    # The most topics that get series of their own, or 0 for all. The others are summed in
    # `activemq_other_topics*`, and still alert. A topic that is critical, is in trouble or has
    # settings of its own keeps its series on top of this number.
    max_topics: NonNegativeInt = 200
    # Export at most 8 series for a queue that has been empty and unchanged for 20 minutes. Every
    # alert still works, but your own queries find no series for the rest, and `rate()` of a counter
    # that was left out misses its first rise.
    lean: bool = False
    # For how long the settings of an idle queue or address, such as its memory limit, may come from
    # a cache. With 0 they are read at every scrape.
    settings_max_age: Duration = 1800
    # The most queues that each costly collector inspects in one scrape.
    inspect_queues: NonNegativeInt = 10
    # The most message memory that `check --browse` may take on a broker.
    browse_max_bytes: Size = ByteSize(4 << 20)
    # The largest reply to accept, after decompression. Beyond about 100,000 destinations, raise it
    # together with the [exporter's memory](deployment.md#resources).
    max_reply_bytes: Annotated[Size, Field(gt=0)] = ByteSize(16 << 20)
    # The most requests in flight to one broker, besides those for custom metrics.
    max_requests: PositiveInt = 2
    # Patterns for critical destinations. The entries of `destinations` win over them.
    critical: NamePatterns = ()
    # For an alert's name, or for `all`, patterns for the destinations that must not raise it. The
    # flag and the variable set `all`.
    exempt: dict[Exemptible, NamePatterns] = Field(default_factory=dict)
    # [Thresholds](#thresholds) for the whole broker. The flag takes `NAME=VALUE`.
    thresholds: Thresholds = Thresholds()
    # A list of [settings for destinations](#an-entry-of-destinations).
    destinations: list[DestinationSettings] = Field(default_factory=list)
    # A list of [custom metrics](#an-entry-of-custom_metrics).
    custom_metrics: CustomMetrics = Field(default_factory=list)
    compat: Compat = Compat()

    @property
    def has_password(self) -> bool:
        return self.password is not None or self.password_file is not None

    @field_validator("collectors")
    @classmethod
    def _check_collectors(cls, switches: dict[str, bool], info: ValidationInfo) -> dict[str, bool]:
        if switches.pop("browse", False):
            raise ValueError("the server no longer browses; remove this, and use check --browse")
        # The loader names them, because this package may not import the collectors.
        known = (info.context or {}).get("collectors", switches)
        for name in switches.keys() - known:
            raise ValueError(unknown("collector", name, known))
        return switches

    @model_validator(mode="after")
    def _check_one_password(self) -> Self:
        if self.password is not None and self.password_file:
            raise ValueError("give password or password_file, not both")
        return self


class BrokerSettings(BrokerOptions):
    # The web console's address, such as `mq:8161` or `https://admin@mq/console/jolokia`. Without a
    # scheme the port is 8161. Without a path the exporter finds Jolokia's, and behind a proxy's
    # prefix such as `/billing` it looks only there.
    url: Url
    # The value of the label `broker`, by default the URL's `host:port`.
    name: Text | None = None
    _neighbours: frozenset[str] = frozenset()

    @property
    def neighbours(self) -> frozenset[str]:
        """The paths at which other brokers are configured on its address."""
        return self._neighbours

    @property
    def label(self) -> str:
        return self.name or self.url.address

    @property
    def login_name(self) -> str | None:
        return self.url.username or self.username

    def collects(self, collector: str) -> bool:
        return self.collectors.get(collector, True)

    @cached_property
    def matcher(self) -> Matcher:
        """The keys `critical` and `exempt` are short for entries after those of `destinations`."""
        entries = [
            *self.destinations,
            DestinationSettings.model_construct(match=self.critical, critical=True),
            *(Exemption.model_construct(match=m, exempt=[a]) for a, m in self.exempt.items()),
        ]
        return Matcher(entries, self.include, self.exclude, self.dlq_patterns)

    def is_critical(self, name: str) -> bool:
        return bool(self.matcher[name].options.critical)

    def inherit(self, defaults: BrokerOptions) -> Self:
        """This broker, with the defaults for the keys that it does not set."""
        own = self.model_fields_set
        if own & {"password", "password_file"}:
            own = own | {"password", "password_file"}
        update = {key: getattr(defaults, key) for key in BrokerOptions.model_fields.keys() - own}
        update["collectors"] = defaults.collectors | self.collectors
        update["destinations"] = [*self.destinations, *defaults.destinations]
        by_name = {each.name: each for each in (*defaults.custom_metrics, *self.custom_metrics)}
        update["custom_metrics"] = list(by_name.values())
        update["exempt"] = defaults.exempt | self.exempt
        update["thresholds"] = defaults.thresholds.model_copy(
            update=self.thresholds.model_dump(exclude_none=True)
        )
        return self.model_copy(update=update)


def _bare_url(entry: object) -> object:
    return {"url": entry} if isinstance(entry, str) else entry


def _warn_is_warning(level: object) -> object:
    return "warning" if level == "warn" else level


class Web(Section):
    # Where the exporter serves. An empty host means every interface.
    listen_address: Listen = ListenAddress("", 19161)
    # A file with [TLS and logins](#the-web-configuration) for the exporter's own port.
    config_file: ReadableFile | None = None


class Log(Section):
    # The least severe level to log. `warn` also works.
    level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(_warn_is_warning), AnyCase
    ] = "info"
    # The format of log lines.
    format: Annotated[Literal["logfmt", "json"], AnyCase] = "logfmt"


class Scrape(Section):
    # The deadline when the scraper sends no X-Prometheus-Scrape-Timeout-Seconds header. The
    # exporter keeps half a second of either for its reply.
    timeout: Annotated[Duration, Field(gt=0)] = 10
    # The most requests in flight to all brokers together, besides those for custom metrics.
    max_requests: PositiveInt = 1024


UrlPatterns = Annotated[list[UrlPattern], BeforeValidator(one_or_many)]
_LOGIN_KEYS = {"username", "password", "password_file"}


class NamedLogin(BrokerOptions):
    """Settings that a probe may ask for by name, and the only targets that may have them."""

    allow: Annotated[UrlPatterns, Field(min_length=1)]

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if any(self.has_password != bool(url.username or self.username) for url in self.allow):
            raise ValueError("give both a username and a password, or neither")
        return self

    def for_broker(self, url: BrokerUrl) -> BrokerSettings:
        """The default login belongs to other hosts, so no part of it is inherited."""
        keys = (self.model_fields_set | _LOGIN_KEYS) - {"allow"}
        return BrokerSettings(url=url).model_copy(update={key: getattr(self, key) for key in keys})


class Probe(Section):
    # Further targets that `/probe` may read, with the default login. `*` stands for one part of a
    # host name or one number of an IPv4 address.
    allow: UrlPatterns = Field(default_factory=list)
    # Logins by name, which a probe asks for with `login=NAME`. Each has its own `allow`, and can
    # have any key of a broker. It never inherits the default username or password.
    logins: dict[Text, NamedLogin] = Field(default_factory=dict)


class Settings(BrokerOptions):
    # The brokers, each as a URL or as [an entry](#an-entry-of-brokers). The default is
    # `localhost:8161`.
    brokers: list[Annotated[BrokerSettings, BeforeValidator(_bare_url)]] = Field(
        default_factory=lambda: [BrokerSettings(url=DEFAULT_URL)]
    )
    web: Web = Web()
    log: Log = Log()
    scrape: Scrape = Scrape()
    probe: Probe = Probe()

    def range_with_password(self) -> str | None:
        """A range of addresses to any of which /probe would send a password."""
        logins = [
            (self, self.probe.allow),
            *((each, each.allow) for each in self.probe.logins.values()),
        ]
        secret = (url for login, urls in logins if login.has_password for url in urls)
        return next((url.address for url in secret if url.is_numeric and "*" in url.host), None)

    def targets(self) -> list[BrokerSettings]:
        """The brokers, each with the defaults filled in."""
        targets = [broker.inherit(self) for broker in self.brokers]
        paths: dict[str, set[str]] = {}
        for target in targets:
            paths.setdefault(target.url.address, set()).add(target.url.path)
        for target in targets:
            target._neighbours = frozenset(paths[target.url.address] - {target.url.path})
        return targets

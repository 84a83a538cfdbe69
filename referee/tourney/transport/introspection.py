"""Provides gRPC's reflection and health services, for tools such as grpcurl."""

from collections.abc import Iterable
from typing import Any

import grpc


class Introspection(grpc.GenericRpcHandler):
    """Loads the two services when one is first called, which in most runs is never."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._handlers: list[grpc.GenericRpcHandler] = []

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        if not self._handlers:
            self._load()
        return next(filter(None, (each.service(handler_call_details) for each in self._handlers)), None)

    def _load(self) -> None:
        from grpc_health.v1 import health, health_pb2, health_pb2_grpc
        from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

        checker: Any = health.aio.HealthServicer()
        # Its `set` is a coroutine, and the first call is already waiting for the answer.
        checker._server_status[self._service] = health_pb2.HealthCheckResponse.SERVING
        reflector: Any = reflection.aio.ReflectionServicer((self._service, health.SERVICE_NAME))
        server: Any = self
        health_pb2_grpc.add_HealthServicer_to_server(checker, server)
        reflection_pb2_grpc.add_ServerReflectionServicer_to_server(reflector, server)

    # The two methods of a server that generated code adds a service with.

    def add_generic_rpc_handlers(self, handlers: Iterable[grpc.GenericRpcHandler]) -> None:
        self._handlers += handlers

    def add_registered_method_handlers(self, service: str, handlers: object) -> None:
        """Do nothing, since the generic handlers serve the same methods."""

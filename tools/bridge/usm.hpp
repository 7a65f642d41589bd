// Unified shared memory, where dpctl lacks a call.
#pragma once

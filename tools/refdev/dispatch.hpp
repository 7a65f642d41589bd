// How the loader and applications reach the driver's functions.
#pragma once

namespace refdev {

// ze_handle_t: under the DDI-handles extension the loader dispatches through these pointers, at the
// start of every handle, and so needn't wrap handles when it has several drivers.
struct HandleTables {
  const void* core;
  const void* tools;
  const void* sysman;
  const void* runtime;
};

HandleTables handleTables();

// A function that has no slot in any table; null if the driver lacks it.
void* extensionFunction(const char* name);

} // namespace refdev

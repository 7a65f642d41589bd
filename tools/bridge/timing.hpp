// Profiled launches.
#pragma once

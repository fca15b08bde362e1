// Processes that the program under test leaves behind, such as daemons.
#pragma once

// Makes them children of this process from now on.
void orphans_adopt(void);

// Kills and collects them all. Processes that heddle inherited from its shell are spared.
void orphans_kill(void);

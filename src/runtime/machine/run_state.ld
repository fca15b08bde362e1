/* Gives RUN_STATE variables pages of their own, so that the snapshot can track them. */
SECTIONS {
    .run_state : ALIGN(4096) {
        HIDDEN(run_state_begin = .);
        *(.run_state)
        . = ALIGN(4096);
        HIDDEN(run_state_end = .);
    }
}
INSERT AFTER .data;

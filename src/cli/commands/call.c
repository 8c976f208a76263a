/* prefab call: one request to a server, with JSON for its arguments and its result. */
#include "cli/call_json.h"
#include "cli/shell/shell.h"
#include "cli/commands/commands.h"
#include "cli/token.h"

#define DEFAULT_SECONDS 30

typedef struct target {
    const char *address, *socket;
} target;

static int pack_request(cli_client *client, char **words, size_t count) {
    if (!pfi_text_valid(pfi_text_of(words[0])))
        return cli_fail_usage("call", "the method's name is not UTF-8");
    cli_client_request(client, words[0], count - 1);
    int status = CLI_SUCCESS;
    for (size_t i = 1; status == CLI_SUCCESS && i < count; i++)
        status = cli_pack_argument(client, words[i]);
    return status;
}

static bool receive_reply(cli_client *client, cli_message *reply) {
    do {
        if (!cli_client_receive(client, reply))
            return false;
    } while (reply->is_notification);
    return cli_message_succeeded(reply);
}

static bool exchange(cli_client *client, target server, cli_message *reply) {
    bool connected = server.address ? cli_client_connect(client, server.address)
                                    : cli_client_connect_socket(client, server.socket);
    return connected && cli_client_send(client) && receive_reply(client, reply);
}

/* Until the connection or the output ends. */
static int print_notifications(cli_client *client) {
    client->seconds = 0;
    int status = CLI_SUCCESS;
    for (cli_message message; status == CLI_SUCCESS && fflush(stdout) == 0;) {
        if (!cli_client_receive(client, &message))
            return cli_fail_last_error();
        fputs("{\"method\": ", stdout);
        status = cli_print_packed(message.head);
        fputs(", \"params\": ", stdout);
        if (status == CLI_SUCCESS)
            status = cli_print_packed(message.body);
        puts("}");
    }
    return status;
}

static int call(cli_client *client, target server, char **words, size_t count) {
    int status = pack_request(client, words, count);
    if (status != CLI_SUCCESS)
        return status;
    cli_message reply;
    if (!exchange(client, server, &reply))
        return cli_fail_last_error();
    status = cli_print_packed(reply.body);
    putchar('\n');
    bool subscribed = status == CLI_SUCCESS && strcmp(words[0], "subscribe") == 0;
    return subscribed ? print_notifications(client) : status;
}

int call_main(int argc, char **argv) {
    target server = {0};
    const char *token_file = NULL;
    float seconds = DEFAULT_SECONDS;
    const cli_option options[] = {
        {"--connect", "HOST:PORT", "a server on TCP", .text = &server.address},
        {"--listen", "HOST:PORT", "the same as --connect", .text = &server.address},
        {"--socket", "PATH", "a Unix socket (default: ~/.prefab/server.sock)",
         .text = &server.socket},
        {"--token-file", "FILE", "holds the server's token (default: $PREFAB_TOKEN)",
         .text = &token_file},
        {"--timeout", "SECONDS", "to wait for the server; 0 is for ever (default: 30)",
         .seconds = &seconds},
    };
    const cli_syntax syntax = {
        "METHOD [JSON...]",
        1,
        SIZE_MAX,
        "Calls a server's method and prints the result. A word that is not JSON is a string.",
        options,
        CLI_COUNT_OF(options)};
    cli_arguments arguments;
    if (!cli_parse(argc, argv, &syntax, &arguments))
        return arguments.status;
    if (server.address && server.socket)
        return cli_fail_usage("call", "give --connect or --socket, not both");
    cli_client client;
    cli_client_init(&client, seconds);
    cli_token token;
    if (!cli_find_token(token_file, &token, &client.token))
        return CLI_BAD_INPUT;
    int status = call(&client, server, arguments.operands, arguments.operand_count);
    cli_client_close(&client);
    return status;
}
